#!/usr/bin/env python3
"""Records what a released actlex saves, for tests/commands/saved_models.c.

    tests/reference/released/make.py PATH-TO-THAT-ACTLEX

It writes a folder named after the release, which never changes afterwards:

    workspace.sql.gz  made-up sessions, stored folds, and a saved model of every kind
    checkpoint.bin    of `tune`, after its first step
    sweep.shard       every fit of a small sweep
    answers.json      commands that read those files, each with the rows that the release gave
"""
import gzip
import json
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PEOPLE = ["p1", "p2", "p3", "p4"]
INPUT = "--where \"interface = 'input'\""
EDITOR = "--where \"interface = 'editor'\""
SHOP = "--where \"interface = 'shop'\""
NETWORK = "--model transformer --layers 2 --width 8 --heads 2 --epochs 6 --batch 8 --rate 0.01"
FEATURES = "activities,parts,strokes,pauses,buttons,motion,places"
FOREST = "--trees 5 --depth 6"

RECOGNISERS = {
    "linear-atoms": "--modality keyboard --encoding none",
    "linear-mouse": "--modality mouse --encoding bpe-20",
    "linear-both": f"--modality both --encoding bpe-30 --features {FEATURES}",
    "transformer-atoms": f"{NETWORK} --modality keyboard --encoding none",
    "transformer-bpe": f"{NETWORK} --modality both --encoding bpe-30",
    "transformer-ae-1": f"{NETWORK} --modality mouse --encoding ae-1 --ae-epochs 2",
    "transformer-ae-2": f"{NETWORK} --modality keyboard --encoding ae-2 --ae-epochs 2",
    "transformer-ae-3": f"{NETWORK} --modality keyboard --encoding ae-3 --ae-epochs 2",
}
PREDICTORS = {
    "blend-gaze": f"--model blend {FOREST}",
    "blend": "--model blend --no-gaze",
    "forest-gaze": f"--model forest {FOREST}",
    "forest": "--model forest --no-gaze --trees 5",
    "basic-gaze": f"--model basic-gaze {FOREST}",
}


def input_log(rng):
    """Typing and pointing, which differ a little between two tasks."""
    yield "participant,session,task,interface,time_ms,event,key,button,x,y"
    for person in PEOPLE:
        for task, words, reach in (("write", "the then hen", 300), ("fill", "ten net the", 900)):
            start, ms = f"{person},{person}-{task},{task},input", 0
            for _ in range(9):
                for key in rng.choice(words.split()):
                    for event in ("keydown", "keyup"):
                        ms += rng.randrange(30, 260)
                        yield f"{start},{ms},{event},{key},,,"
                x, y = rng.randrange(reach), rng.randrange(600)
                for _ in range(5):
                    ms += rng.randrange(40, 130)
                    x, y = x + rng.randrange(reach // 20), y + rng.randrange(-9, 30)
                    yield f"{start},{ms},mousemove,,,{x},{y}"
                button = rng.choice(["left", "left", "right"])
                for event in rng.choice([["mousedown", "mouseup"]] * 3 + [["scroll"], []]):
                    ms += rng.randrange(50, 400)
                    x += rng.randrange(25)
                    yield f"{start},{ms},{event},,{'' if event == 'scroll' else button},{x},{y}"


def editor_log(rng):
    """Commands and gaze. Each tells a part of the next command and of the task, so fusion pays."""
    yield "participant,session,task,interface,time_ms,event,action,x,y,px_per_degree"
    commands = ["bold", "italic", "size", "colour"]
    for person in PEOPLE:
        for number, task in enumerate(("title", "list")):
            start, ms, command = f"{person},{person}-{task},{task},editor", 0, 0
            for _ in range(30):
                command = (command + rng.choice([0, 1, 2, 3, 1 + number, 1 + number])) % 4
                target = command if rng.random() < 0.5 else rng.randrange(4)
                for sample in range(12):
                    if sample % (2 + target + number * rng.randrange(2)) == 0:
                        x = 150 + 200 * target + rng.randrange(-90, 90)
                        y = 200 + 30 * number + rng.randrange(250)
                    ms += 80
                    yield f"{start},{ms},gaze,,{x + rng.randrange(5)},{y + rng.randrange(5)},40"
                yield f"{start},{ms + 1},action,{commands[command]},,,40"


def shop_log(_):
    yield "participant,session,interface,intention,action,role,label,value"
    for number, thing in enumerate(["tent", "lamp"] * 3):
        for step in (f"type,searchbox,Search,{thing}", f"click,link,{thing},", "click,button,Pay,"):
            yield f"p1,shop-{number},shop,Buy a {thing},{step}"


def main():
    program = str(Path(sys.argv[1]).resolve())
    scratch = tempfile.TemporaryDirectory()
    work = Path(scratch.name).resolve()
    answers = {}

    def run(line, check=True):
        words = [program, *shlex.split(line)]
        return subprocess.run(words, cwd=work, check=check, stdout=subprocess.PIPE, text=True).stdout

    def ask(topic, line, without=()):
        rows = json.loads(run(f"--json {line}"))
        rows = [{key: row[key] for key in row if key not in without} for row in rows]
        answers.setdefault(topic, []).append({"command": line, "rows": rows})

    out = HERE / run("--version").split()[1]
    out.mkdir()
    for log in (input_log, editor_log, shop_log):
        (work / f"{log.__name__}.csv").write_text("\n".join(log(random.Random(1))) + "\n")
    run("import input_log.csv editor_log.csv shop_log.csv --screen 1200x800")

    plans = {name: f"{INPUT} --window 20 --folds 2 {own}" for name, own in RECOGNISERS.items()}
    plans["linear-actions"] = f"{EDITOR} --window 10 --folds 2 --modality actions"
    for name, plan in plans.items():
        run(f"recognise {plan} --save {name}")
    for name, options in PREDICTORS.items():
        run(f"predict {EDITOR} {options} --save {name}")
    run(f"predict {INPUT} --modality keyboard --save blend-keys")
    run("predict --where \"task = 'title'\" --no-gaze --save blend-one-task")
    scores = [f"predict {aim} {EDITOR} --folds 2 {FOREST}" for aim in ("next", "intent")]
    for line in scores:
        run(line)

    dump = subprocess.check_output(["sqlite3", work / "actlex.db", ".dump"], text=True)
    for pragma in ("application_id", "user_version"):
        value = subprocess.check_output(["sqlite3", work / "actlex.db", f"PRAGMA {pragma}"])
        dump += f"PRAGMA {pragma} = {int(value)};\n"
    dump = dump.replace(str(work), "/study")
    (out / "workspace.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))

    for name, plan in plans.items():
        ask("recognisers", f"recognise --apply {name} --where \"participant = 'p1'\"")
        ask("stored", f"recognise {plan} --save again")
        ask("stored", "recognise --apply again --where \"participant = 'p2'\"")
    for line in scores:
        ask("stored", line)
    for name in PREDICTORS:
        ask("predictors", f"guess bold size size italic --apply {name}")
        for place in ("p1-title:129", "p2-list:259", "p3-title:324", "p4-list:389"):
            ask("predictors", f"guess --at {place} --apply {name}")
    ask("predictors", "guess t h e --apply blend-keys")
    ask("predictors", "guess bold italic --apply blend-one-task")

    shutil.copy(work / "actlex.db", work / "copy.db")
    run(
        f"-w copy.db sweep {INPUT} --modality keyboard --windows 20 --encodings none,bpe-20 "
        "--layers 1 --width 8 --heads 1 --epochs 3 --folds 2 --shard 1/1 --output sweep.shard"
    )
    shutil.copy(work / "sweep.shard", out)
    ask("shard", "merge sweep.shard")
    of_shard = "JOIN recognitions ON id = recognition_id WHERE options LIKE '%--layers 1%'"
    for select, table, order in (
        ("fold, training_windows, seconds, hex(losses) AS losses", "folds", "fold"),
        (
            "session_id, first_atom, task, predicted, confidence, hex(probabilities) AS bits",
            "predictions",
            "session_id, first_atom",
        ),
    ):
        ask("shard", f'sql "SELECT {select} FROM {table} {of_shard} ORDER BY options, {order}"')

    # A folder in the place of the weights stops the run once it has its first checkpoint.
    (work / "tiny").symlink_to(HERE.parent / "tiny-mistral")
    obstacle = work / "adapter" / "adapter_model.safetensors"
    obstacle.mkdir(parents=True)
    tune = f"tune adapter {SHOP} --base ./tiny --rank 1 --rate 0.02 --epochs 4 --hold-out 0.3"
    run(tune, check=False)
    obstacle.rmdir()
    shutil.copy(work / "adapter" / "checkpoint.bin", out)
    ask("checkpoint", tune, without=("tokens_per_s", "seconds"))

    topics = (
        f'"{topic}": [\n' + ",\n".join(json.dumps(answer) for answer in own) + "\n]"
        for topic, own in answers.items()
    )
    (out / "answers.json").write_text("{\n" + ",\n".join(topics) + "\n}\n")
    scratch.cleanup()


if __name__ == "__main__":
    main()
