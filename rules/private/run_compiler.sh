# Runs a compiler or a linker, and makes what it says readable. A worker may have only a shell.

escape=$(printf '\033')

# PyTorch asks for colours, whose codes would hide the words that the patterns below look for.
take_colours_from_line() {
  while :; do
    case $line in
    *"$escape"*)
      rest=${line#*"$escape"}
      line=${line%%"$escape"*}${rest#*[mK]}
      ;;
    *) return ;;
    esac
  done
}

# A template repeats a warning for each of its uses, and ptxas for each instruction.
one_line_for_each_warning() {
  seen= in_warning= repeats=0
  while IFS= read -r line; do
    take_colours_from_line
    warning=
    case $line in
    "" | " "* | "note: "* | *": note: "* | "Remark: "*) [ -z "$in_warning" ] || continue ;;
    "ptxas "*", line "*) warning=${line#*; } ;;
    *": warning: "* | *": warning #"*) warning=$line ;;
    "In "*[:,] | *": In "*: | *": At "*: | *":   "*"required "* | [0-9]*" warning"*" generated"*)
      in_warning=yes
      continue
      ;;
    esac
    in_warning=$warning
    case ${warning:+$seen} in
    *"<$warning>"*) repeats=$((repeats + 1)) ;;
    *)
      seen=$seen${warning:+"<$warning>"}
      printf '%s\n' "$line"
      ;;
    esac
  done
  [ $repeats = 0 ] || echo "Repeats of these messages that are left out: $repeats."
}

said=$("$@" 2>&1)
status=$?
if [ $status = 0 ]; then
  [ -z "$said" ] || printf '%s\n' "$said" | one_line_for_each_warning >&2
  exit 0
fi
[ -z "$said" ] || printf '%s\n' "$said" >&2
case $status:$said in
137:* | *"command: Killed"* | *"due to signal 9"* | *"Killed signal terminated"*)
  echo "error: this step was killed, most likely because memory ran out. Run fewer steps at once," \
    "with --local_resources=memory=MEGABYTES or --jobs=N. If it is killed even alone, it needs a" \
    "machine with more memory; on a cluster, see --config=route_heavy." >&2
  ;;
esac
exit $status
