"""The command lines that wide.py times. It refuses to run if a command is not named here."""

import shlex
from collections.abc import Callable

# A case may start with lines that prepare it, with "; " after each.
CASES = {
    "import": [],  # timed as each input is loaded
    "formats": ["formats"],
    "sessions": ["sessions", "sessions --where 'events > 3'"],
    "show": ["show {session}"],
    "label": ["label --where 'events > 0' --set seen=yes"],
    "split": ["split --idle 2 --where 'events > 0'"],
    "undo": ["label --where 'events > 0' --set checked=yes; undo"],
    "drop": ["drop --where 'id % 2 = 0' --yes"],
    "match": ["match {step} .. {next_step}"],
    "funnel": ["funnel {step} {next_step}"],
    "paths": ["paths"],
    "flow": ["flow"],
    "drivers": ["drivers {next_step}"],
    "learn": ["learn"],
    "vocab": ["vocab", "vocab --sort surprise"],
    "lengths": ["lengths"],
    "frequent": ["frequent"],
    "context": ["context {activity}"],
    "compare": ["compare {halves}"],
    "recognise": ["recognise"],
    "windows": ["windows"],
    "sweep": ["sweep --model linear --encodings none,bpe-300 --windows 20"],
    "curve": ["curve"],
    "merge": ["curve --shard 1/1 --output {folder}/1.shard; merge {folder}/1.shard"],
    "predict": ["predict next", "predict intent"],
    "guess": ["guess {step}"],
    "forecast": ["forecast"],
    "measures": ["measures"],
    "trajectories": ["trajectories"],
    "distances": ["distances"],
    "differ": ["differ {halves}"],
    "gaze": ["gaze"],
    "areas": ["areas"],
    "summarise": ["summarise --with rules"],
    "find": ["find search for a hotel", "find --like {session}"],
    "goals": ["goals"],
    "synonyms": ["synonyms"],
    "routes": ["routes {session} {other_session}"],
    "align": ["align {session} {other_session}"],
    "score": ["score retrieval", "score goals"],
    "models": ["models"],
    "report": ["report {folder}/report.html"],
    "export": ["export {folder}/events.csv", "export {folder}/sessions.csv sessions"],
    "sql": ["sql 'SELECT kind, count(*) FROM timeline GROUP BY kind'"],
    "query": ["query"],
    "history": ["history"],
    "help": ["help"],
    "complete": ["complete -- 'show '"],
    "doctor": ["doctor"],
    "version": ["version"],
}

UNTIMED = {
    "demo": "it makes its own input",
    "segment": "it lasts for one process; `sessions --where` does the same work",
    "repl": "every case runs at its prompt",
    "run": "it runs commands as the prompt does",
    "tune": "it trains a network; bench.py times that",
}


def placeholders(rows_of: Callable[[str], list[dict]]) -> dict[str, str]:
    """What the names in braces stand for, in the workspace whose commands `rows_of` runs."""
    sessions = [row["session"] for row in rows_of("sql 'SELECT session FROM sessions LIMIT 2'")]
    people = "SELECT DISTINCT participant FROM sessions ORDER BY 1"
    halfway = "LIMIT 1 OFFSET (SELECT count(DISTINCT participant) / 2 FROM sessions)"
    middle = rows_of(f"sql '{people} {halfway}'")[0]["participant"]
    commonest = "SELECT name FROM timeline WHERE session_id < 100 AND kind = 'action' GROUP BY 1"
    actions = rows_of(f'sql "{commonest} ORDER BY count(*) DESC LIMIT 2"')
    steps = [row["name"] for row in actions] or ["Space", "e"]
    activities = [row["id"] for row in rows_of("vocab --top 1")] or ["k1"]
    words = {
        "session": [sessions[0]],
        "other_session": [sessions[-1]],
        "step": [steps[0]],
        "next_step": [steps[-1]],
        "activity": [activities[0]],
        "halves": [f"participant < '{middle}'", f"participant >= '{middle}'"],
    }
    return {name: shlex.join(value) for name, value in words.items()}
