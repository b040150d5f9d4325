from leukostation.sources.watched import WatchedFolder


def test_a_picture_is_handed_out_once_when_complete_to_its_first_owner(tmp_path):
    (tmp_path / "old.jpg").write_bytes(b"old")
    folder, path = WatchedFolder(tmp_path, quiet_seconds=0), tmp_path / "new.jpg"
    path.touch()
    assert folder.poll("first patient") == []
    path.write_bytes(b"half")
    assert folder.poll("second patient") == []
    assert folder.poll("second patient") == [(path, "first patient")]
    assert folder.poll("second patient") == []
    path.rename(tmp_path / "renamed.jpg")
    assert folder.poll("second patient") == folder.poll("second patient") == []


def test_the_rest_of_a_file_whose_writer_paused_keeps_its_owner(tmp_path):
    folder, path = WatchedFolder(tmp_path, quiet_seconds=0), tmp_path / "new.jpg"
    path.write_bytes(b"half")
    assert folder.poll("first patient") == [(path, "first patient")]
    folder.unfinished(path, "first patient")
    path.write_bytes(b"half and the rest")
    assert folder.poll("second patient") == [(path, "first patient")]


def test_a_new_file_under_a_failed_files_name_belongs_to_the_new_owner(tmp_path):
    folder, path = WatchedFolder(tmp_path, quiet_seconds=0), tmp_path / "Image001.jpg"
    path.write_bytes(b"half")
    folder.poll("first patient")
    folder.unfinished(path, "first patient")
    path.unlink()
    folder.poll("second patient")
    path.write_bytes(b"another picture")
    assert folder.poll("second patient") == [(path, "second patient")]
