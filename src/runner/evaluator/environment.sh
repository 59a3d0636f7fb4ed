# shellcheck shell=sh
# Prints what a result depends on, as "name: value": environment.sh CARD PYTHON [ARG]...
# CARD is "card" if the very card counts, and not just its model. PYTHON is a program's text.
describe_machine() {
    if [ "$1" = card ]; then
        visible=${CUDA_VISIBLE_DEVICES:-0}
        card=$(nvidia-smi --query-gpu=uuid,power.limit --format=csv,noheader -i "${visible%%,*}")
        case $card in
        GPU-*) echo "the card: $card" | head -n 1 ;;
        *) echo "the card: $visible ${HIP_VISIBLE_DEVICES:-0} ${ROCR_VISIBLE_DEVICES:-0}" ;;
        esac
    fi
    for compiler in nvcc hipcc; do
        if command -v $compiler >/dev/null; then echo "$compiler: $($compiler --version | cksum)"; fi
    done

    # The variables that steer compilers and libraries. A value may be a secret, so it is summed.
    steering='CUDA|CUBLAS|CUDNN|CUTE|CUTLASS|NVCC|NCCL|TRITON|TORCH|PYTORCH|HELION|HIP|HSA|XLA'
    steering="($steering|JAX)[A-Z0-9_]*|NVIDIA_TF32_OVERRIDE|POPCORN_SEED|LD_PRELOAD|CXX|CXXFLAGS"
    for name in $(env | sed -n 's/^\([A-Z0-9_]*\)=.*/\1/p' | grep -Ex "$steering" |
        LC_ALL=C sort); do
        case $name in
        *VISIBLE_DEVICES | *_DIR | *CACHE* | *_LOGS | *_PRINT_*) ;;
        *) echo "\$$name: $(printenv "$name" | cksum)" ;;
        esac
    done
}

# That is slow to find, and stays the same for a workspace.
found=../kept/machine
[ -f $found ] || { describe_machine "$1" >$found.new && mv $found.new $found; }
cat $found
shift
if command -v python3 >/dev/null; then exec python3 -c "$@"; fi
