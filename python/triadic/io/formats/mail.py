"""Mailboxes in the mbox format, parsed by the standard library."""

import mailbox
import re
import tempfile
from contextlib import closing
from datetime import UTC
from email.message import Message
from email.parser import BytesHeaderParser
from email.utils import getaddresses, parsedate_to_datetime
from pathlib import Path

import pyarrow as pa

from ..options import Reading
from ..source import OPENERS, read_bytes
from ..table import TEXT, Table

_ROLES = ("from", "to", "cc", "bcc")


def parse_mbox(path: Path, reading: Reading) -> Table:
    """Return a row for each message. Only headers are read, so the text's encoding plays no part."""
    with tempfile.TemporaryDirectory() as folder:
        if path.suffix.lower() in OPENERS:
            unpacked = Path(folder, "mbox")
            unpacked.write_bytes(read_bytes(path))
            path = unpacked
        with path.open("rb") as file:
            if not re.match(rb"\s*From ", file.read(1000)):
                raise ValueError(
                    "it is not mbox: it must start with a line such as 'From ann@example.org ...'"
                )
        with closing(mailbox.mbox(path, create=False)) as box:
            headers = [_header(box, key) for key in box.iterkeys()]
    # A line of a body that starts with "From " looks like a message without a sender.
    messages = [message for message in headers if "from" in message]
    reading.skipped(len(headers) - len(messages), "message", "without a sender")
    distinct = {str(message["message-id"] or position): message for position, message in enumerate(messages)}
    reading.skipped(len(messages) - len(distinct), "message", "with the Message-ID of another")
    columns = [
        pa.array([_addresses(own, role) for own in distinct.values()], pa.list_(TEXT)) for role in _ROLES
    ]
    dates = pa.array([_date(message) for message in distinct.values()], TEXT)
    return Table([*_ROLES, "date"], [*columns, dates], "mbox", row_noun="message")


def _header(box: mailbox.mbox, key: str) -> Message:
    with box.get_file(key) as file:
        lines = [*iter(lambda: file.readline().strip(b"\r\n"), b"")]
    return BytesHeaderParser().parsebytes(b"\n".join(lines))


def _addresses(message: Message, role: str) -> list[str]:
    found: list[str] = []
    for field in map(str, message.get_all(role, [])):
        # The archives of mailing lists write "ann at example.org".
        field = " ".join(field.split()) if "@" in field else re.sub(r"(\S) at (\S+\.\w)", r"\1@\2", field)
        # The parser gives up on a whole field for one flaw, such as a comma outside quotes.
        addresses = [address for _, address in getaddresses([field]) if address]
        found += (
            [own for own in addresses if "@" in own]
            or re.findall(r"[^\s<>,;:\"()]+@[^\s<>,;\"()]+", field)
            or addresses[:1] * (role == "from")
        )
    return [address.lower() for address in found]


def _date(message: Message) -> str:
    try:
        moment = parsedate_to_datetime(str(message["date"]))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        return ""
