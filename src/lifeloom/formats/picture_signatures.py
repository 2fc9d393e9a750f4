"""Recognising a picture by its first bytes. This imports no Pillow, so other formats are not slowed."""

import re

_PBM_GAP = rb"(?:\s|#[^\r\n]*+)++"
_PBM_SIDE = _PBM_GAP + rb"[1-9]\d*+"
_SIGNATURES = {
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "JPEG": rb"\xff\xd8\xff",
    # "BM" and "P2" could start a title, so these two also match the header that follows.
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "PBM": rb"P[14](?:%b){2}[\s#]|P[2356](?:%b){2}%b(?:255|65535)\s"
    % (_PBM_SIDE, _PBM_SIDE, _PBM_GAP),
}
"""How each type of picture starts. "PBM" includes its grey and coloured relatives, PGM and PPM."""
_FIRST_BYTES = (b"\x89", b"GIF", b"\xff", b"BM", b"P")


def picture_type(data: bytes) -> str | None:
    """Return the type of picture that a file's content is, such as "PNG", or None if it is no picture."""
    if not data.startswith(_FIRST_BYTES):  # This saves most files from compiling the expressions.
        return None
    for name, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return name
    return None
