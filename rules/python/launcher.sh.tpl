#!/bin/sh
# Starts a py_binary with shell built-ins alone; the stock launcher needs a python3 on the host.
runfiles=$0.runfiles
[ -d "$runfiles" ] || runfiles=${RUNFILES_DIR:-$TEST_SRCDIR}
case $runfiles in /*) ;; *) runfiles=$PWD/$runfiles ;; esac

PYTHONPATH=
imports='%imports%:'
while [ "${imports#:}" ]; do
  PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}$runfiles/${imports%%:*}
  imports=${imports#*:}
done

unset PYTHONHOME
export PYTHONPATH PYTHONDONTWRITEBYTECODE=1 PYTHONHASHSEED=0 PYTHONNOUSERSITE=1 PYTHONUTF8=1
exec "$runfiles/%python_binary%" -P "$runfiles/%main%" "$@"
