"""The ledger on a server that is broken on purpose: it sends first, and a slow disk follows."""

import time

from ledger import Office

from realtime.actors.output import Output
from realtime.store.writer import Writer

__all__ = ["Office"]

commit = Writer.commit


def commit_slowly(writer, batch):
    time.sleep(0.05)
    commit(writer, batch)


Writer.commit = commit_slowly
Output.in_order = lambda output, action, stored=False: action()
