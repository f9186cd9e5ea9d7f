"""Put findings into the manual's table: `python docs/tabulate_claims.py [FOLDER]...`.

Each folder is one that `neuromod reproduce` wrote. A claim that none of them holds keeps its row.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from neuromod_analysis.reproduction import chosen_claims

PAGE = Path(__file__).parent / "reference" / "claims.md"
HEADING, NOT_RUN = "## Results\n", "not run"
COLUMNS = "| Claim | Published | Ours | Verdict |\n|---|---|---|---|"
TOPICS = {
    "equations": "Worked examples",
    "task_scores": "Worked examples",
    "buckley_gasnets": "GasNets against other networks",
    "philippides": "GasNets against other networks",
    "buckley": "Network dynamics",
    "heerebout": "Oscillation in foragers",
    "modulated": "Learning within a life",
    "task_learning": "Learning within a life",
    "task_robots": "Memory, context and transfer",
    "joseph": "Synapse competition and grown features",
    "adams": "Grown neurites",
    "wiring_jobs": "Development on the robot: our own hypotheses",
    "neurite_jobs": "Development on the robot: our own hypotheses",
    "": "Others",
}


def row(claim, ours, verdict):
    speed = " (quick)" if claim.quick else ""
    cells = f"`{claim.name}`{speed}: {claim.summary()}", f"{claim.published} [{claim.source}]", ours
    cells = (" ".join(cell.replace("|", "/").replace("<", "&lt;").split()) for cell in cells)
    return f"| {' | '.join(cells)} | {verdict} |"


def main(folders):
    introduction, _, old = PAGE.read_text().partition(HEADING)
    rows = re.findall(r"^\| `([\w-]+)`.* \| (.*) \| (.*) \|$", old, re.MULTILINE)
    found = {name: (ours, verdict) for name, ours, verdict in rows}
    for path in (path for folder in folders for path in Path(folder).glob("findings/*.json")):
        data = json.loads(path.read_text())
        found[data["name"]] = data["ours"], data["verdict"]
    tables, tally = {topic: [] for topic in TOPICS.values()}, Counter()
    for claim in chosen_claims([], quick=False):
        module = claim.__module__.rpartition(".")[2]
        topic = next(topic for start, topic in TOPICS.items() if module.startswith(start))
        ours, verdict = found.get(claim.name, ("", NOT_RUN))
        tables[topic].append(row(claim, ours, verdict))
        tally[verdict] += 1
    counts = ", ".join(f"{count} {verdict}" for verdict, count in tally.most_common())
    parts = ["\n".join([f"### {t}\n", COLUMNS, *own]) for t, own in tables.items() if own]
    text = "\n\n".join([f"Of {tally.total()} claims: {counts}.", *parts])
    PAGE.write_text(f"{introduction}{HEADING}\n{text}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
