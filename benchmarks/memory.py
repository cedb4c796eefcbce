"""Plans every row of the release, with no plan cache and with one, and measures Bazel's memory."""

import re
import sys

from benchmarks.checkout import Checkout, parser
from torchwheel.host.errors import exit_status
from torchwheel.matrix import load


def main() -> None:
    checkout = Checkout(parser(__doc__).parse_args().work)
    rows = [f"//wheels:{r.name}" for r in load(checkout.root / "wheels/matrix.yaml").release_rows]
    checkout.forget()
    first = checkout.build("--nobuild", *rows)
    minutes = f"{first.wall / 60:.0f} min, {(first.bazel_cpu + first.child_cpu) / 60:.0f} of CPU"
    print(f"{len(rows)} rows with no plans: {minutes}", flush=True)
    checkout.bazel("clean", "--expunge")
    again = checkout.build("--nobuild", *rows)
    print(f"with cached plans and an empty output base: {again.wall:.0f} s")
    status = (checkout.server() or checkout.work).joinpath("status").read_text()
    kilobytes = int(re.findall(r"VmHWM:\s+(\d+)", status)[0])
    heap = checkout.bazel("info", "used-heap-size-after-gc").strip()
    print(f"peak resident memory: {kilobytes / 1e6:.1f} GB; heap in use: {heap}")


if __name__ == "__main__":
    sys.exit(exit_status(main))
