import os
import sys
from pathlib import Path

import av
import pytest

from lifeloom import animate, load

pytestmark = pytest.mark.posix


def test_a_full_disk_is_named_wherever_it_fills(python):
    printed = python(
        "import lifeloom, os, resource\n"
        "os.dup2(1, 2)\n"
        "animation = lifeloom.animate(lifeloom.World.random(100, seed=1), 3)\n"
        "animation.save('kept.mp4')\n"
        "for room in (os.path.getsize('kept.mp4') - 1, 3000, 10):\n"
        "    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))\n"
        "    try: animation.save('kept.mp4')\n"
        "    except lifeloom.CustomLifeException as error: print(error)"
    )
    assert printed.splitlines() == ["cannot write kept.mp4: File too large"] * 3


def test_a_video_can_go_to_a_pipe():
    os.mkfifo("pipe.mp4")
    with os.fdopen(os.open("pipe.mp4", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        animate(load("glider"), 4, size=32).save("pipe.mp4")
        Path("copy.mp4").write_bytes(reader.read())
    with av.open("copy.mp4") as video:
        assert len(list(video.decode(video=0))) == 5


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's address limit")
def test_a_lack_of_memory_is_named_in_the_encoder_and_in_drawing(python):
    printed = python(
        "import lifeloom, os, psutil, resource\n"
        "glider = lifeloom.load('glider')\n"
        "lifeloom.animate(glider, 1, size=32).save('kept.mp4')\n"
        "kept = open('kept.mp4', 'rb').read()\n"
        "resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**26, -1))\n"
        "for size in (2000, 16000):\n"
        "    try: lifeloom.animate(glider, 9, size=size).save('kept.mp4')\n"
        "    except lifeloom.CustomLifeException as error: print(error)\n"
        "assert (os.listdir(), open('kept.mp4', 'rb').read()) == (['kept.mp4'], kept)"
    )
    assert [line.partition(";")[0] for line in printed.splitlines()] == [
        f"there is not enough memory to draw and encode {side} x {side} pixels"
        for side in ("2,000", "16,000")
    ]
