import pytest

from wakebench.errors import SettingsError
from wakebench.workflows.settings import compose_settings


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("predict", ["treshold=0.5"], "treshold is not a setting here. Did you mean threshold? See --help."),
        ("inspect_data", ["classes=[a]"], "classes is not a setting here. Did you mean data.classes? See --help."),
        ("evaluate", ["threshold=0.5"], "threshold is not a setting here. See --help."),
        ("evaluate", ["+threshold=0.5"], "threshold is not a setting here. See --help."),
        ("simulate", ["cuont=5", "sed=1"], "sed is not a setting here. Did you mean seed? See --help."),
        ("train", ["modle=cascade"], "modle is not a setting here. Did you mean model? See --help."),
        (
            "train",
            ["model.neck.act_cfg=null", "model=retinanet"],
            "model.neck.act_cfg is not a setting here. To add it, write +model.neck.act_cfg=VALUE.",
        ),
    ],
)
def test_an_unknown_setting_is_named_with_the_nearest_known_one(name, overrides, message):
    with pytest.raises(SettingsError) as raised:
        compose_settings(name, overrides)
    assert str(raised.value) == message
