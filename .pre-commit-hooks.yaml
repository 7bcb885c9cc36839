- id: wideload
  name: wideload
  description: Finds misaligned, overrunning and slow memory accesses in CUDA kernels.
  entry: wideload check
  language: system
  files: '(?i)\.(cu|cuh|h|hpp)$'
  # A changed header affects other files, and a changed source may hold no kernel. The cache spares the rest.
  pass_filenames: false
  args: [.]
