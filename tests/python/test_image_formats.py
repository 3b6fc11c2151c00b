"""TIFF files, orientations and stacks. A file, Pillow's image of it and its array must agree."""

import runpy
import zlib
from pathlib import Path

import dendex
import numpy as np
import pytest
from dendex import Scenes
from PIL import Image, ImageOps, ImageSequence, PngImagePlugin

SEEDS = runpy.run_path(str(Path(__file__).parents[1] / "fuzz" / "seeds.py"))
COLOUR = np.random.default_rng(1).integers(0, 256, (21, 37, 4), np.uint8)
GREY = COLOUR[..., 0]


def page(samples, tags=(), order="<", tiled=False, planar=False):
    """Deflated strips of five rows, or tiles of 16 by 16."""
    samples = np.atleast_3d(samples).astype(samples.dtype.newbyteorder(order))
    height, width, channels = samples.shape
    described = {256: [width], 257: [height], 258: [8 * samples.itemsize], 259: [8]}
    described |= {262: [1 if channels < 3 else 2], 277: [channels], 284: [1 + planar]}
    described |= {339: [1 + "uif".index(samples.dtype.kind)]}
    described |= {322: [16], 323: [16]} if tiled else {278: [5]}
    down, across = (16, 16) if tiled else (5, width)
    padded = np.pad(samples, [(0, 16 * tiled), (0, 16 * tiled), (0, 0)])
    blocks = [
        zlib.compress(plane[y : y + down, x : x + across].tobytes())
        for plane in (np.moveaxis(padded, 2, 0) if planar else [padded])
        for y in range(0, height, down)
        for x in range(0, width, across)
    ]
    return described | dict(tags), blocks


@pytest.fixture
def read(tmp_path):
    def read(*pages, **style):
        (tmp_path / "a.tif").write_bytes(SEEDS["tiff"](pages, **style))
        return Scenes(tmp_path).image()

    return read


def must_agree_with_pillow(path, tolerance=0):
    with Image.open(path) as saved:
        held = Scenes.from_images(saved).image()
    np.testing.assert_allclose(Scenes(path).image(), held, atol=tolerance, rtol=0)
    return held


SAMPLES = {
    "8 bits": GREY,
    "mask": GREY // 128,
    "16 bits": GREY * np.uint16(257),
    "12 bits in 16": GREY * np.uint16(16),
    "12 bits in 32": GREY * np.int32(16),
    "32 bits": GREY * np.uint32(1 << 24),
    "signed": GREY * np.int16(9) - np.int16(1000),
    "half": GREY.astype(np.float16),
    "float to 1": GREY / np.float32(256),
    "double": GREY * 7.5 - 3,
    "RGB": COLOUR[..., :3],
    "RGBA": COLOUR * np.uint16(257),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_every_layout_of_a_tiff_gives_its_arrays_levels(read, kind):
    wanted = Scenes.from_images(SAMPLES[kind]).image()
    for order, tiled, planar, big in ["<", 0, 0, 0], [">", 1, 0, 1], ["<", 1, 1, 0], [">", 0, 1, 0]:
        got = read(page(SAMPLES[kind], (), order, tiled, planar), order=order, big=big)
        np.testing.assert_allclose(got, wanted, atol=1e-3)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [(mode, "tiff_lzw") for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I", "F")]
    + [("1", "group4"), ("1", "group3"), ("L", "packbits"), ("RGB", "raw"), ("L", "jpeg")],
)
def test_pillows_tiffs_are_read(tmp_path, mode, compression):
    source = Image.fromarray(COLOUR[..., :3] if mode == "P" else COLOUR)
    source.convert(mode).save(tmp_path / "a.TIFF", compression=compression)
    must_agree_with_pillow(tmp_path / "a.TIFF", 1e-3)


@pytest.mark.parametrize("compression", ["raw", "jpeg"])
def test_a_tiff_of_luma_and_chroma_gives_its_luma(tmp_path, compression):
    Image.fromarray(GREY).convert("YCbCr").save(tmp_path / "a.tif", compression=compression)
    with Image.open(tmp_path / "a.tif") as saved:
        wanted = GREY if compression == "raw" else saved.convert("L")
    np.testing.assert_allclose(Scenes(tmp_path / "a.tif").image(), wanted, atol=1)


def test_zero_may_be_white_and_alpha_may_be_multiplied_in(read, tmp_path):
    for white in np.uint8(255), np.uint16(65535):
        negative = white - GREY * (white // 255)
        np.testing.assert_allclose(read(page(negative, {262: [0]})), GREY, atol=1e-3)
        must_agree_with_pillow(tmp_path / "a.tif", 1e-3)
    straight = np.dstack([GREY // 3 * 3, np.where(COLOUR[..., 1] > 99, 255, 85)]).astype(np.uint8)
    multiplied = straight.copy()
    multiplied[..., 0] //= 255 // straight[..., 1]
    np.testing.assert_allclose(read(page(multiplied, {338: [1]})), read(page(straight, {338: [2]})))


RAMP = np.add.outer(np.arange(20), np.arange(30)) // 4 / 12


@pytest.mark.parametrize(
    ("clean", "odd"),
    [
        (RAMP.astype(np.float32), 1e6),
        (RAMP * 200, -9999),
        (RAMP * 9 - 3, np.finfo(np.float32).min),
        ((RAMP * 1000).astype(np.uint16), 65535),
        ((RAMP * 3000).astype(np.int16), -32768),
        ((RAMP > 0.5).astype(np.uint8), 255),
    ],
)
def test_a_hot_or_missing_pixel_changes_no_level(read, clean, odd):
    spoiled = clean.copy()
    spoiled[4, 6] = spoiled[12, 0] = odd
    wanted = Scenes.from_images(clean).image()
    assert wanted.max() >= 180
    np.testing.assert_array_equal(Scenes.from_images(spoiled).image(), wanted)
    np.testing.assert_array_equal(read(page(spoiled)), wanted)


def test_a_missing_or_masked_border_changes_no_other_level():
    bordered = np.pad(RAMP, 2, constant_values=-9999)
    masked = np.ma.masked_equal(-bordered, 9999) * -1
    masked.data[masked.mask] = 9999
    for image in (bordered, masked, masked[None]):
        np.testing.assert_allclose(Scenes.from_images(image).image()[2:-2, 2:-2], 255 * RAMP, 1e-6)


def test_lone_pixels_count_when_they_are_all_that_there_is():
    dots = np.zeros((9, 9))
    dots[2, 2], dots[6, 5] = 5000, 1000
    np.testing.assert_allclose(Scenes.from_images(dots).image(), dots * 255 / 5000)


def test_packed_samples_are_unpacked(read):
    tags = {256: [3], 257: [1], 258: [12], 262: [1]}
    assert read((tags, [bytes.fromhex("fff0005550")])).tolist() == [[255, 0, 85]]


def test_thumbnails_are_not_pages(read, tmp_path):
    thumbnail = page(GREY[::4, ::4], {254: [1]})
    np.testing.assert_array_equal(read(thumbnail, page(GREY)), GREY)
    np.testing.assert_array_equal(read(page(GREY), thumbnail), GREY)
    must_agree_with_pillow(tmp_path / "a.tif")


def test_a_tiff_that_would_lose_something_is_refused_in_silence(read, tmp_path, capfd):
    tags, blocks = page(GREY)
    cases = {
        "several pages": [page(GREY), page(GREY)],
        "each page": [page(GREY, {270: b"ImageJ=1\nimages=2\n\0", 65000: GREY.tobytes()})],
        "several channels": [page(COLOUR, {262: [1]})],
        "only a thumbnail": [page(GREY, {254: [1]})],
        "NaN": [page(GREY * np.nan)],
        "colour space": [page(COLOUR[..., :3], {262: [8]})],
        "damaged": [(tags, [block[:-40] for block in blocks])],
        "over the limit": [page(GREY, {256: [70000]})],
    }
    for reason, pages in cases.items():
        with pytest.raises(dendex.DendexError, match=rf"a\.tif: .*{reason}"):
            read(*pages)
    Image.fromarray(GREY).save(tmp_path / "a.tif")
    whole = (tmp_path / "a.tif").read_bytes()
    for size in range(4, len(whole), 13):
        (tmp_path / "a.tif").write_bytes(whole[:size])
        with pytest.raises(dendex.DendexError, match="cut short"):
            Scenes(tmp_path).image()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["a.tif", "a.png"])
def test_a_stack_never_passes_for_its_first_image(tmp_path, name):
    Image.fromarray(GREY).save(
        tmp_path / name, save_all=True, append_images=[Image.fromarray(~GREY)]
    )
    with pytest.raises(dendex.DendexError, match="holds several"):
        Scenes(tmp_path).image()
    with Image.open(tmp_path / name) as stack:
        with pytest.raises(ValueError, match="2 pages"):
            Scenes.from_images(stack)
        pages = Scenes.from_images([each.copy() for each in ImageSequence.Iterator(stack)])
    np.testing.assert_array_equal(pages.image(1), ~GREY)


def png_text(method, key, text):
    info = PngImagePlugin.PngInfo()
    for number in range(20):
        info.add_text(f"note {number}", "passed over")
    getattr(info, method)(key, text, zip=True)
    return {"pnginfo": info}


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_orientation_is_found_wherever_it_is_kept(read, tmp_path, orientation):
    short = SEEDS["exif"](">", orientation)
    long = short[:12] + bytes([0, 4, 0, 0, 0, 1, 0, 0, 0, orientation]) + short[22:]
    xmp = f"<tiff:Orientation>{orientation}</tiff:Orientation>"
    ways = [
        ("a.jpg", {"exif": b"Exif\0\0" + long}),
        ("a.jpg", {"xmp": f'<a tiff:Orientation="{orientation}"/>'.encode()}),
        ("a.jpg", {"exif": b"Exif\0\0" + short, "xmp": SEEDS["XMP"]}),
        ("a.png", {"exif": long}),
        ("a.png", png_text("add_itxt", "XML:com.adobe.xmp", xmp)),
        ("a.png", png_text("add_text", "Raw profile type exif", f"\nexif\n26\n{short.hex()}\n")),
    ]
    for name, options in ways:
        Image.fromarray(GREY).save(tmp_path / name, **options)
        with Image.open(tmp_path / name) as saved:
            shown = ImageOps.exif_transpose(saved)
        np.testing.assert_array_equal(must_agree_with_pillow(tmp_path / name), shown)
        (tmp_path / name).unlink()
    for tags in {274: [orientation]}, {700: xmp.encode()}:
        np.testing.assert_array_equal(read(page(GREY, tags)), shown)


def test_pillows_deep_images_agree_with_their_files(tmp_path):
    deep = Image.fromarray(GREY * np.uint16(100) + np.uint16(9000))
    deep.save(tmp_path / "a.pgm")
    deep.save(tmp_path / "a.png", transparency=deep.getpixel((3, 3)))
    must_agree_with_pillow(tmp_path / "a.pgm")
    must_agree_with_pillow(tmp_path / "a.png")
