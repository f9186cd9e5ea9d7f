"""Run the benchmarks named, or else all of them, one after another in fresh processes."""

import ast
import subprocess
import sys
from pathlib import Path

FIRST = ["search", "bullet", "starting"]


def main(names):
    folder = Path(__file__).parent
    scripts = {path.stem: path for path in sorted(folder.glob("*.py")) if path.stem != "run_all"}
    runnable = [name for name, path in scripts.items() if "def main(" in path.read_text()]
    failed = []
    for name in names or dict.fromkeys([*FIRST, *runnable]):
        title = ast.get_docstring(ast.parse(scripts[name].read_text())).splitlines()[0]
        print(f"\n{name}: {title}", flush=True)
        if subprocess.run([sys.executable, scripts[name]], check=False).returncode:
            failed.append(name)
    return f"failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
