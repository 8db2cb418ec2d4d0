"""Every subject, stream, consumer and bucket of a collection."""

from dataclasses import dataclass

from nats.js import api

# The version of everything that is stored on the bus.
FORMAT = 2
# NATS takes 1 MiB with the headers, and closes the connection of a client that sends more.
MAX_MESSAGE_BYTES = 1000 * 1024
# Large enough to make the cost of a message nothing, and small enough to keep all stages busy.
BATCH_BYTES = 640 * 1024
# A batch of stories this large usually still fits in one message once it is analysed.
INTAKE_BYTES = 470 * 1024
BATCH_ITEMS = 256
# The most that the list of a story's tracked topics may take in a message of `TOPICS`.
TRACKED_BYTES = MAX_MESSAGE_BYTES * 2 // 3 // BATCH_ITEMS
# The most that its whole notice may take, apart from the id and the reason.
NOTICE_BYTES = TRACKED_BYTES + 1024
# A batch whose worker has died goes to another after this long. Clustering waits for it.
ACK_WAIT_SECONDS = 5.0
# NATS keeps a stream in files of at most this size, its blocks. What is purged or acknowledged can
# stay in its block until the block is empty.
BLOCK_BYTES = 8 << 20
# So many messages of this size fill a block before the last of them.
PADDING_MESSAGES, PADDING_BYTES = 13, 700 * 1024


@dataclass(frozen=True)
class Stream:
    name: str
    subject: str
    # The service whose replicas share its messages, if it is a queue.
    consumer: str = ""
    # Whether a message goes once that service has acknowledged it.
    transient: bool = False
    # Whether it is read by sequence number, with a notification of each new message.
    followed: bool = False


# Clustering trims this stream and `VECTORIZED` once it has decided on their items.
SUBMITTED = Stream("SUBMITTED", "stories.submitted", consumer="segmentation")
SEGMENTED = Stream("SEGMENTED", "stories.segmented", consumer="translation", transient=True)
TRANSLATED = Stream("TRANSLATED", "stories.translated", consumer="vectorization", transient=True)
VECTORIZED = Stream("VECTORIZED", "stories.vectorized", followed=True)
EVENTS = Stream("EVENTS", "events.updated", followed=True)
TOPICS = Stream("TOPICS", "topics.updated", followed=True)
# What stands in for a message of `EVENTS` that held a deleted story, by its sequence number.
REDACTED = Stream("REDACTED", "events.redacted.*")
# The decisions of `EVENTS` and `TOPICS` whose stories have expired, many messages in one.
ARCHIVE = Stream("ARCHIVE", "events.archived")
REJECTED = Stream("REJECTED", "stories.rejected")
# The stream behind the object store, whose subjects end in C.<upload> and M.<name>.
SNAPSHOTS = Stream("SNAPSHOTS", "*")

QUEUES = (SUBMITTED, SEGMENTED, TRANSLATED)
STREAMS = (*QUEUES, VECTORIZED, EVENTS, TOPICS, REDACTED, ARCHIVE, REJECTED)


@dataclass(frozen=True)
class Topology:
    collection: str
    replicas: int = 1

    def subject(self, stream: Stream, last_token: object = "*") -> str:
        bucket = self.snapshots.bucket if stream is SNAPSHOTS else None
        root = f"$O.{bucket}" if bucket else f"newsloom.{self.collection}"
        return f"{root}.{stream.subject}".replace("*", str(last_token))

    def name(self, stream: Stream) -> str:
        return ("OBJ_" if stream is SNAPSHOTS else "") + self._name(stream.name)

    def notification(self, stream: Stream) -> str:
        return f"newsloom.{self.collection}.bell.{stream.name.lower()}"

    def call(self, method: str) -> str:
        """Where the gateway relays a call to any one replica of linking."""
        return f"newsloom.{self.collection}.call.{method}"

    @property
    def roll_call(self) -> str:
        """Asks every process to report now."""
        return f"newsloom.{self.collection}.processes.call"

    @property
    def reports(self) -> str:
        return f"newsloom.{self.collection}.processes.report"

    def stream_config(self, stream: Stream) -> api.StreamConfig:
        config = api.StreamConfig(
            name=self.name(stream),
            subjects=[self.subject(stream)],
            num_replicas=self.replicas,
            discard=api.DiscardPolicy.NEW,
            allow_direct=True,
        )
        if stream.transient:
            config.retention = api.RetentionPolicy.WORK_QUEUE
        if stream.followed:
            config.republish = api.RePublish(self.subject(stream), self.notification(stream), True)
        if stream is REJECTED:
            # Nobody has to read it, so it must never fill up and stop the rest.
            config.discard = api.DiscardPolicy.OLD
            config.max_msgs = 100_000
            config.duplicate_window = 3600
        return config

    def consumer_config(self, stream: Stream) -> api.ConsumerConfig:
        # With `max_deliver`, a batch could be given up and leave a gap in the order for good.
        return api.ConsumerConfig(
            durable_name=stream.consumer, ack_wait=ACK_WAIT_SECONDS, max_ack_pending=20_000
        )

    @property
    def metadata(self) -> api.KeyValueConfig:
        """The format, the collection's identity, pinned configuration, leases and sign-outs."""
        return api.KeyValueConfig(self._name("FACTS"), replicas=self.replicas)

    @property
    def tries(self) -> api.KeyValueConfig:
        """How often a process has died on a story."""
        return api.KeyValueConfig(self._name("TRIES"), replicas=self.replicas, ttl=86400)

    @property
    def snapshots(self) -> api.ObjectStoreConfig:
        return api.ObjectStoreConfig(bucket=self._name("SNAPSHOTS"), replicas=self.replicas)

    def _name(self, name: str) -> str:
        return f"NEWSLOOM_{self.collection}_{name}"
