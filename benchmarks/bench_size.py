"""The size of `pip install .` at the locked versions, in a new environment.

It is the files' lengths added up, in MB of 2^20 bytes, before and after Python compiles them.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent
MOST_MB = 500


def size_mb(path: Path) -> float:
    return sum(each.lstat().st_size for each in (path, *path.rglob("*"))) / 2**20


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder, symlinks=True)
        python = str(folder / "bin" / "python")
        install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile"]
        subprocess.run([*install, "-c", "constraints.txt", "."], cwd=CHECKOUT, check=True)
        [packages] = folder.glob("lib/*/site-packages")
        largest = sorted(((size_mb(path), path.name) for path in packages.iterdir()), reverse=True)
        print("Largest:", ", ".join(f"{package} {mb:.0f}" for mb, package in largest[:8]))
        installed_mb = size_mb(folder)
        subprocess.run([python, "-m", "compileall", "-qq", str(packages)])
        print(f"With all its bytecode, which pip writes by default: {size_mb(folder):.0f} MB")
    verdict = "met" if installed_mb < MOST_MB else "missed"
    print(f"Installed: {installed_mb:.0f} MB (target: under {MOST_MB} MB) {verdict}")


if __name__ == "__main__":
    main()
