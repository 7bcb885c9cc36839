from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="rows",
    ext_modules=[
        CUDAExtension("rows._C", ["rows.cu"], extra_compile_args={"nvcc": ["-O3", "-DTHREADS=128"]})
    ],
    cmdclass={"build_ext": BuildExtension},
)
