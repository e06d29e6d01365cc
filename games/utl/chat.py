"""Chat lines, from players and from the server."""

import re
from urllib.parse import quote

from games.utl.events import ChatLine
from games.utl.mail import Guest
from games.utl.settings import Ctx
from realtime import EVERYONE, Audience

WHISPER = re.compile(r"/mp(?:\s+(?P<name>\S*)\s*(?P<text>.*))?", re.DOTALL)


def _line(ctx: Ctx, text: str) -> ChatLine:
    # JavaScript's encodeURI: the classic client decodes each line, and a bare % would crash it.
    return {"message": quote(text, safe=";,/?:@&=+$!*'()#"), "date": ctx.now_ms}


def announce(ctx: Ctx, text: str, to: Audience = EVERYONE, skip: Audience = ()) -> None:
    ctx.send("chat/message", _line(ctx, text) | {"isSystem": True}, to=to, skip=skip)


def say(ctx: Ctx, speaker: Guest, text: str, to: Audience) -> None:
    _deliver(ctx, speaker, _line(ctx, text), to)


def whisper(ctx: Ctx, speaker: Guest, text: str | None, recipient: Guest | None) -> None:
    if not text:
        announce(ctx, "To whisper, type /mp, a name and your message", to=speaker.client)
    elif recipient is None:
        announce(ctx, "Nobody of that name is connected", to=speaker.client)
    elif recipient.id == speaker.id:
        announce(ctx, "You cannot whisper to yourself", to=speaker.client)
    else:
        line = _line(ctx, text) | {"isPrivate": {"name": recipient.name}}
        _deliver(ctx, speaker, line, recipient.client)


def _deliver(ctx: Ctx, speaker: Guest, line: ChatLine, to: Audience) -> None:
    line["player"] = speaker.name
    ctx.send("chat/message", line, to=to, skip=speaker.client)
    ctx.send("chat/message", line | {"isPlayer": True}, to=speaker.client)
