import wideload


def test_check_takes_nvrtcs_options():
    class RawKernel:
        code = 'extern "C" __global__ void store(float* c) { *(float4*)c = {}; *(float4*)(c + AT) = {}; }'
        options = (
            "-D AT=5",
            "--device-as-default-execution-space",
            "--builtin-move-forward=false",
            "--std c++17",
        )

    assert [f.rule for f in wideload.check(RawKernel()).findings] == ["misaligned"]
