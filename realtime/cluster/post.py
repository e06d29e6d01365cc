"""Messages between games on different shards.

A message is stored with its sender's input and struck out with its receiver's, as on one machine.
It can reach the receiver twice, from the sender and from the store. So each shard numbers its
messages, and the others ignore a number that they have had.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from realtime.actors.mail import Mail, PostOffice, decode_mail
from realtime.cluster.calls import Calls, FarCall
from realtime.cluster.link import Link
from realtime.cluster.roster import next_mail_number, sender_shard, shard_of
from realtime.engine.instance import store_client

if TYPE_CHECKING:
    from realtime.cluster.shard import ShardHub


def receiver_shard(text: bytes) -> int:
    service, _, post, _ = decode_mail(text)
    return shard_of(f"{service}/{post.game_id}")


def send_mail(link: Link, calls: Calls, mail: Mail) -> None:
    post, address = mail.post, mail.service.address(mail.post.game_id)
    content = post.kind, post.name, post.payload, store_client(post.client)
    message: tuple[Any, ...] = "mail", address, mail.sender, content, mail.number
    if mail.cause is None:
        link.send_to_shard(shard_of(address), *message, None)
    else:
        calls.send(mail.cause, shard_of(address), *message, answers=mail.answers)
        mail.cause.release()


class ShardPostOffice(PostOffice):
    def __init__(self, hub: ShardHub, last_numbers: Sequence[int]) -> None:
        super().__init__(hub, {})
        self._shard_hub = hub
        self._last_number = last_numbers[hub.shard]
        #: By shard. All up to these were stored before this node got the shard, or came since.
        self._had = list(last_numbers)

    def _next_number(self) -> int:
        return next_mail_number(self._last_number, self._shard_hub.shard)

    def deliver(self, mail: Mail) -> None:
        hub = self._shard_hub
        if hub.holds(mail.service.address(mail.post.game_id)):
            super().deliver(mail)
        else:
            send_mail(hub.edge.link, hub.edge.calls, mail)

    def receive(self, mail: Mail) -> None:
        if mail.number is None or self._is_new(mail.number):
            self.deliver(mail)
        elif isinstance(mail.cause, FarCall):
            # It takes effect without its client, who would never hear of that.
            if mail.answers:
                mail.cause.conclude("interrupted")
            mail.cause.release()

    def recover(self, number: int, text: bytes) -> None:
        """Take a message from the store, since its sender may have gone before sending it."""
        if self._is_new(number):
            self.redeliver({number: text})

    def _is_new(self, number: int) -> bool:
        if is_new := number > self._had[sender_shard(number)]:
            self._had[sender_shard(number)] = number
        return is_new
