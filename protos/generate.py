"""Write the stubs in shared/newsloom/v1 from the protos, or with --check see that they are current.

Run from anywhere: python protos/generate.py [--check]
"""

import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

PROTOS = Path(__file__).resolve().parent
STUBS = PROTOS.parent / "shared/newsloom/v1"


def generate() -> dict[str, bytes]:
    sources = sorted(PROTOS.glob("newsloom/v1/*.proto"))
    services = [path for path in sources if "\nservice " in path.read_text("utf-8")]
    scripts = Path(sysconfig.get_path("scripts"))
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={PROTOS}"]
    protoc += [f"--plugin={scripts / f'protoc-gen-{name}'}" for name in ("mypy", "mypy_grpc")]
    with TemporaryDirectory() as out:
        messages = [f"--python_out={out}", f"--mypy_out=quiet:{out}"]
        subprocess.run([*protoc, *messages, *sources], check=True)
        calls = [f"--grpc_python_out={out}", f"--mypy_grpc_out=quiet:{out}"]
        subprocess.run([*protoc, *calls, *services], check=True)
        return {path.name: path.read_bytes() for path in Path(out).glob("newsloom/v1/*")}


def main() -> int:
    wanted = generate()
    found = {path.name: path.read_bytes() for path in STUBS.glob("*_pb2*")}
    stale = sorted(name for name in wanted | found if wanted.get(name) != found.get(name))
    if "--check" in sys.argv:
        if stale:
            print(f"run protos/generate.py; out of date: {', '.join(stale)}", file=sys.stderr)
        return int(bool(stale))
    for name in stale:
        if name in wanted:
            (STUBS / name).write_bytes(wanted[name])
        else:
            (STUBS / name).unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main())
