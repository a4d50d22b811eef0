from types import SimpleNamespace

import pytest

from tests.training.jobs import SMOKE
from wakebench.commands.main import main
from wakebench.detectors import downloads
from wakebench.training.pace import Pace
from wakebench.workflows.dry_run import dry_run


def test_a_dry_run_times_a_real_model_and_writes_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("wakebench.training.pace.MAX_REPEATS", 1)
    # Outlines of untrained masks would swamp the timing.
    monkeypatch.setattr("wakebench.detectors.mmdetection.detector.to_wakes", None)
    monkeypatch.setattr("wakebench.workflows.planning.try_detector", lambda *_: SimpleNamespace(has_masks=False))
    assert main([*SMOKE, "model=retinanet", "dry_run=true", f"out={tmp_path / 'out'}"]) == 0
    printed = capsys.readouterr().out
    # ResNet-18 has 11 million parameters.
    assert "retinanet-r18-fpn-seed0" in printed and " 0.05 GB" in printed and "Jobs: 1." in printed
    assert not (tmp_path / "out").exists()


def test_the_estimate_counts_steps_validations_and_downloads_and_asks_no_host(monkeypatch):
    for name in ("is_reachable", "download", "hub_weights"):
        monkeypatch.delattr(downloads, name)
    monkeypatch.setattr("wakebench.workflows.dry_run.measure_pace", lambda *_: Pace(2.0, 0.5, 100, 50))
    estimate = dry_run(["experiment=table3", "row=8,9", "seed=0,1", "data=tiny", "neck.channels=16"])
    assert [job.start for job in estimate.jobs] == ["COCO 1x", "COCO 1x", "COCO", "COCO"]
    # Four chips are scored at iterations 1000, 1050 ... 5000, and three others at the end.
    assert estimate.hours * 3600 == pytest.approx(4 * (5000 * 2.0 + (81 * 4 + 3) * 0.5))
    assert (estimate.kept_bytes, estimate.working_bytes, estimate.download_bytes) == (400, 300, 200)
