import os
import subprocess

from platformdirs import user_cache_path

DOWNLOADED = user_cache_path("tagtide") / "all-MiniLM-L6-v2"


def doctor(model_folder, home):
    """With an empty home folder, and no way to download."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    env |= {"TAGTIDE_SENTENCE_MODEL": str(model_folder), "HOME": str(home), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(["tagtide", "doctor", "ranker"], env=env, capture_output=True, text=True)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def test_a_model_in_a_folder_runs_without_telemetry(tmp_path):
    assert doctor(DOWNLOADED, tmp_path)[0] == 0
    # With its telemetry on, ONNX Runtime stores a device id under the home folder.
    assert list(tmp_path.iterdir()) == []


def test_a_model_that_cannot_be_had_names_the_way_round(tmp_path):
    code, printed = doctor(tmp_path / "model", tmp_path)
    assert code == 1
    assert "name it in TAGTIDE_SENTENCE_MODEL" in printed
    assert "Traceback" not in printed


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (tmp_path / name).write_text("cut short")
    code, printed = doctor(tmp_path, tmp_path)
    assert (code, "is damaged" in printed) == (1, True)
