import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image

from leukostation import Label, StationError, read_picture
from leukostation.sources.files import files_in, read_pictures
from leukostation.sources.labelled import labelled_files
from leukostation.sources.practice import practice_field
from tests.making import saved

FIELD = practice_field(0, 0, (320, 240))
IMAGE = Image.fromarray(FIELD)


def deep(bits):
    return (FIELD * ((2**bits - 1) / 255)).round().astype(np.uint16)


def turned_by_exif(path):
    exif = Image.Exif()
    exif[274] = 6
    IMAGE.rotate(90, expand=True).save(path, exif=exif, quality=95)


def with_thumbnail(path):
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(FIELD[::4, ::4], subfiletype=1)
        tiff.write(FIELD)


FORMS = {
    "progressive.jpg": lambda path: IMAGE.save(path, progressive=True, quality=95),
    "cmyk.jpg": lambda path: IMAGE.convert("CMYK").save(path, quality=95),
    "turned.jpg": turned_by_exif,
    "turned.png": turned_by_exif,
    "turned.tif": lambda path: tifffile.imwrite(path, np.rot90(FIELD), extratags=[(274, "H", 1, 6)]),
    "alpha.png": lambda path: IMAGE.convert("RGBA").save(path),
    "palette.png": lambda path: IMAGE.quantize(dither=Image.Dither.NONE).save(path),
    "16.png": lambda path: path.write_bytes(imagecodecs.png_encode(deep(16))),
    "12.png": lambda path: path.write_bytes(imagecodecs.png_encode(deep(12))),
    "plain.bmp": IMAGE.save,
    "plain.webp": lambda path: IMAGE.save(path, quality=95),
    "phone.heic": lambda path: pillow_heif.from_pillow(IMAGE).save(path, quality=95),
    **{
        f"{name}.tif": lambda path, name=name: tifffile.imwrite(path, FIELD, compression=name)
        for name in ("lzw", "zlib", "packbits", "jpeg")
    },
    **{f"{bits}.tif": lambda path, bits=bits: tifffile.imwrite(path, deep(bits)) for bits in (10, 12, 14, 16)},
    "planar.tif": lambda path: tifffile.imwrite(
        path, np.moveaxis(FIELD, 2, 0), photometric="rgb", planarconfig="separate"
    ),
    "planar16.tif": lambda path: tifffile.imwrite(
        path, np.moveaxis(deep(12), 2, 0), photometric="rgb", planarconfig="separate"
    ),
    "big.tif": lambda path: tifffile.imwrite(path, deep(16), bigtiff=True, byteorder=">"),
    "thumbnail.tif": with_thumbnail,
    "really a png.JPG": lambda path: IMAGE.save(path, "PNG"),
    "really a tiff.png": lambda path: IMAGE.save(path, "TIFF"),
    "血液 عينة é.PNG": IMAGE.save,
}


@pytest.mark.parametrize("name", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_picture(tmp_path, name):
    FORMS[name](tmp_path / name)
    (picture,) = read_pictures(tmp_path / name)
    assert picture.dtype == np.uint8
    assert np.abs(picture.astype(int) - FIELD).mean() < 2.5


def test_each_full_page_of_a_tiff_is_a_field(tmp_path):
    tifffile.imwrite(tmp_path / "pages.tif", np.stack([FIELD, FIELD[::-1]]), photometric="rgb")
    assert np.array_equal(list(read_pictures(tmp_path / "pages.tif")), [FIELD, FIELD[::-1]])


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "bmp"])
def test_a_cut_short_file_is_refused(tmp_path, suffix):
    path = saved(FIELD, tmp_path / f"field.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(StationError, match="cut short"):
        read_picture(path)


def huge_png(path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 12_000, 11_000, 8, 2, 0, 0, 0)
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("notes"), "not a picture"),
        (lambda path: IMAGE.convert("L").save(path), "need colour"),
        (lambda path: IMAGE.convert("L").convert("RGB").save(path), "need colour"),
        (lambda path: None, "No such file"),
        (huge_png, "120 megapixels"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, make, cause):
    make(tmp_path / "field.png")
    with pytest.raises(StationError, match=cause):
        read_picture(tmp_path / "field.png")


def test_a_folder_is_read_in_natural_order_without_its_litter(tmp_path):
    for name in ("10.jpg", "2.JPG", "Thumbs.db", ".DS_Store", "._2.JPG", "notes.txt"):
        (tmp_path / name).touch()
    assert [path.name for path in files_in(tmp_path)] == ["2.JPG", "10.jpg"]


def test_label_folders_are_named_as_people_name_them(tmp_path):
    for name in ("Neutrophils", "LYMPHOCYTE", "Immature granulocyte"):
        saved(FIELD, tmp_path / name / "1.png")
    assert {label for _, label in labelled_files(tmp_path)} == {
        Label.NEUTROPHIL,
        Label.LYMPHOCYTE,
        Label.IMMATURE_GRANULOCYTE,
    }
    (tmp_path / "misc").mkdir()
    with pytest.raises(StationError, match="misc"):
        labelled_files(tmp_path)
