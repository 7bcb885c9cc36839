- id: wideload
  name: wideload
  description: Finds misaligned, overrunning and slow memory accesses in CUDA kernels.
  entry: wideload check
  language: system
  files: '(?i)\.cu$'
  require_serial: true
