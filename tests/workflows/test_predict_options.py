import re

import pytest

from wakebench.errors import SettingsError
from wakebench.workflows.predict_options import PredictOptions, compose_prediction


@pytest.mark.parametrize(
    "setting",
    [
        *("threshold=1.5", "threshold=nan", "threshold=high", "land_buffer_m=-1", "land_buffer_m=null", "devices=0"),
        *("devices=true", "batch_size=2.5", "formats=shp", "ais_dates=iso", "scene.merge=glue", "scene.tile_px=8"),
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(SettingsError, match=rf"^{re.escape(setting.partition('=')[0])}=.* cannot be used"):
        compose_prediction([setting])


def test_the_yaml_and_the_python_api_have_the_same_defaults():
    assert compose_prediction()[2] == PredictOptions()
