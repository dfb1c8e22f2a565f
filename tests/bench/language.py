"""Tuning and summarising with the default language model, beside transformers and PEFT."""

from harness import Bench, timed
from meaning import traces, web

TUNED, SUMMARISED, BEAMS = 64, 64, 4


def tuning(bench: Bench) -> None:
    from peft_reference import Reference

    options = [str(bench.folder / "adapter"), "--epochs", "1", "--hold-out", "0"]
    workspace = web(bench, "tuning", ("train",))
    rows, _, peak = bench.measure(workspace, "tune", *options, "--where", f"id <= {TUNED}")
    ours, peer = rows[0]["tokens_per_s"], Reference().tune(traces(bench, "train")[:TUNED], 1)
    bench.judge(
        ours >= 1.5 * peer and peak < 3000,
        f"tuning on {TUNED} traces: actlex {ours:.0f} tokens/s in {peak:.0f} MB, PEFT {peer:.0f}, "
        f"{ours / peer:.2f}x (targets 1.5x, 3 GB)",
    )


def summarising(bench: Bench) -> None:
    """Ours is the whole command. The peer's model is loaded, with the adapter merged into it. The
    adapter is tuned here, in the short wording, which is the one that the peer can write."""
    from peft_reference import Reference

    adapter = str(bench.folder / "short-adapter")
    options = [adapter, "--hold-out", "0", "--where", f"id <= {TUNED}"]
    bench.measure(web(bench, "short-tuning", ("train",)), "tune", *options)
    reference, test = Reference(), traces(bench, "test")
    reference.model.load_adapter(adapter, "ours")
    reference.model.set_adapter("ours")
    reference.model = reference.model.merge_and_unload()
    workspace = web(bench, "summarising", ("test",))

    def compare(way: str, count: int, options: list[str], **peers: object) -> list[tuple[str, str]]:
        rows, ours, peak = bench.measure(workspace, "summarise", "--with", adapter, *options, "--where", f"id <= {count}")
        written: list[str] = []
        peer = timed(lambda: written.extend(reference.summarise(test[:count], **peers)))
        bench.judge(
            peer >= 2 * ours and peak < 3000,
            f"summarising {count} traces, {way}: actlex {ours:.1f} s in {peak:.0f} MB, transformers "
            f"{peer:.1f} s, {peer / ours:.2f}x (targets 2x, 3 GB)",
        )
        return [(row["summary"], theirs) for row, theirs in zip(rows, written)]

    pairs = compare("greedily", SUMMARISED, ["--greedy"])
    print(f"{sum(ours == theirs for ours, theirs in pairs)} of {len(pairs)} texts are the same")
    compare(f"{BEAMS} beams", SUMMARISED, ["--drafts", str(BEAMS)], at_once=8, num_beams=BEAMS)
