// Everything that a kernel uses. It needs no other include path, so NVRTC takes it.
#pragma once

#include "access.cuh"
#include "bit_cast.cuh"
#include "group/fragment.cuh"
#include "group/group.cuh"
#include "group/range.cuh"
#include "group/records.cuh"
#include "group/reduce.cuh"
#include "group/tile.cuh"
#include "math.cuh"
#include "pointer.cuh"
#include "shared.cuh"
#include "vec.cuh"
#include "view.cuh"

#ifdef __CUDACC__
#include "ptx.cuh"
#endif
