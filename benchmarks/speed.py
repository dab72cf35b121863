"""Every speed target, each as a ratio to a baseline measured in the same run, in CPU time."""

import argparse
import os
from importlib import import_module
from pathlib import Path

import auditing
from tables import report

LECTURE = Path(__file__).parents[1] / "examples" / "lecture.md"
CORPUS = Path(__file__).with_name("corpus")
# The parts that take no document, by module. Only the first needs stormpy.
MODULES = {
    "solve": "policy_evaluation",
    "lemma": "performance_difference",
    "server": "editing",
    "cores": "cores",
}
PARTS = (*MODULES, "audit", "corpus", "length")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="*", type=Path, default=[LECTURE], metavar="DOCUMENT")
    parser.add_argument("--only", action="append", choices=PARTS, help="may be repeated")
    parser.add_argument("--corpus", type=Path, default=CORPUS, metavar="FOLDER")
    parser.add_argument("--jobs", metavar="N", help="for the corpus; by default, as the command's")
    options = parser.parse_args()
    parts = options.only or PARTS
    for document in options.documents:
        if not document.is_file():
            parser.error(f"there is no file {document}")
    if not options.corpus.is_dir():
        parser.error(f"there is no folder {options.corpus}")
    if "length" in parts and options.documents[0].suffix not in auditing.REPEATABLE:
        parser.error(f"the first document is repeated: give {', '.join(auditing.REPEATABLE)}")

    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads would count as CPU time.
    modules = [import_module(name) for part, name in MODULES.items() if part in parts]
    found = [figure for module in modules for figure in module.figures()]
    jobs = ["--jobs", options.jobs] if options.jobs else []
    found += auditing.figures(options.documents, options.corpus, parts, jobs)
    return report(found)


if __name__ == "__main__":
    raise SystemExit(main())
