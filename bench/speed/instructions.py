"""Gives the peers the instructions that pparc has. Libraries read these settings on import."""

import os

HELD_TO_AVX2 = os.environ.get("PPARC_ISA") == "avx2"

_AVX2_SETTINGS = {
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "CT2_FORCE_CPU_ISA": "AVX2",
}

# A setting left in the environment would lower the GEMM rate, and so flatter our share of it.
for _name in _AVX2_SETTINGS:
    os.environ.pop(_name, None)
if HELD_TO_AVX2:
    os.environ.update(_AVX2_SETTINGS)
