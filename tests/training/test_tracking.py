import pytest

from tests.training.jobs import plan
from wakebench.errors import InputError
from wakebench.training.tracking import tracked


def test_a_fault_in_the_data_ends_the_run_without_a_traceback(tmp_path, capfd):
    job = plan(tmp_path, "wandb.mode=offline")
    with pytest.raises(InputError), tracked(job, tmp_path):
        raise InputError("a colour image")
    assert list(tmp_path.glob("wandb/offline-run-*/*.wandb"))
    assert "Traceback" not in capfd.readouterr().err
