# The worker image: all that an action needs of a worker.
format: 1
debian:
  suite: trixie
  packages: [dash, libc6]
