import pytest

from wakebench.scenes.threads import MAX_WORKERS, overlapped, usable_cores


def test_results_come_in_order_and_items_are_made_only_a_few_ahead():
    made = []
    for number, result in enumerate(overlapped(str, (made.append(item) or item for item in range(50)))):
        assert result == str(number) and len(made) <= number + 2 * MAX_WORKERS + 1
    assert number == 49


def test_an_error_reaches_the_caller():
    with pytest.raises(ValueError, match="two"):
        list(overlapped(int, ["1", "two", "3"]))


@pytest.mark.parametrize("setting", ["", "0", "4,2", "9999", "1"])
def test_omp_num_threads_can_only_lower_the_count(monkeypatch, setting):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores = usable_cores()
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert usable_cores() == (1 if setting == "1" else cores)
