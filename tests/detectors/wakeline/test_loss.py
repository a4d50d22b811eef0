import cv2
import numpy as np
import pytest
import torch

from tests.detectors.wakeline.lines import wake_along
from wakebench.detectors.wakeline.design import Design
from wakebench.detectors.wakeline.detection import detect
from wakebench.detectors.wakeline.loss import losses
from wakebench.detectors.wakeline.network import Networks
from wakebench.geometry.polygons import box_ring
from wakebench.geometry.wake import Wake

LABEL_KINDS = {
    "axis": lambda wake: wake,
    "oriented box": lambda wake: Wake(wake.polygon),
    "box": lambda wake: Wake(box_ring(*wake.xyxy), is_box=True),
}


@pytest.mark.parametrize("kind", LABEL_KINDS)
def test_each_kind_of_label_teaches_the_line_and_only_an_axis_teaches_the_apex(kind):
    torch.manual_seed(0)
    ends = [((10, 12), (54, 50)), ((12, 52), (50, 14))]
    images = np.random.default_rng(0).normal(127, 10, (2, 64, 64)).astype(np.float32)
    for image, line in zip(images, ends, strict=True):
        cv2.line(image, *line, 60, 3)
    wakes = [wake_along(*line) for line in ends]
    networks = Networks()
    optimizer = torch.optim.Adam(networks.parameters(), 0.003)
    for _ in range(50):
        optimizer.zero_grad()
        sum(losses(networks, images, [[LABEL_KINDS[kind](wake)] for wake in wakes], 1).values()).backward()
        optimizer.step()
    with torch.no_grad():
        found = detect(networks.eval(), images, Design(levels=1))
    for wake, (best, *_) in zip(wakes, found, strict=True):
        assert (best.shape & wake.shape).area > 0.5 * (best.shape | wake.shape).area
        assert (best.apex is not None) == (kind == "axis")
