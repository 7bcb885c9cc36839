# Copy this to .github/workflows, and set the repository variable WIDELOAD_URL to Wideload's git URL.
name: wideload
on: [pull_request]

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the checker, and nvcc for it
        env:
          WIDELOAD_KERNELS: "OFF"
          WIDELOAD_URL: ${{ vars.WIDELOAD_URL }}
        run: |
          sudo apt-get update
          sudo apt-get install -y libcli11-dev libfmt-dev nlohmann-json3-dev libtomlplusplus-dev
          pip install "wideload[nvcc] @ git+$WIDELOAD_URL"
      # Flags for nvcc go into wideload.toml. With a baseline, run `wideload diff` in place of `check`.
      - name: Check every CUDA source
        run: wideload check . --format github
