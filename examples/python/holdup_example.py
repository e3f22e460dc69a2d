"""Publishes one slow monitor wait to Holdup with Confluent's client, and prints its alert.

With `holdup up` running:  python holdup_example.py [BOOTSTRAP [REGISTRY_URL]]
"""

import os
import sys
import time
import uuid

from confluent_kafka import Consumer, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

PREFIX = os.environ.get("HOLDUP_TOPICS_PREFIX", "holdup")
MONITOR_TOPIC = f"{PREFIX}.trace.monitor"
ALERTS_TOPIC = f"{PREFIX}.alerts"


def slow_wait() -> dict:
    """A TraceBatch in which "worker" waits 400 ms for a shop.Ledger that "exporter" holds."""
    return {
        "source": {"name": "python-example", "format": "example", "labels": {"service": "orders"}},
        "baseMicros": time.time_ns() // 1000 - 400_000,
        # Events refer to these three tables by index.
        "strings": ["worker", "exporter", "shop.Ledger", "shop.Orders.post:42"],
        "threads": [{"threadId": 1, "name": 0}, {"threadId": 2, "name": 1}],
        "stacks": [[3]],
        "events": [
            ("dev.holdup.avro.WaitBegin", {"deltaNanos": 0, "thread": 0, "lockClass": 2, "stack": 0, "owner": 1}),
            ("dev.holdup.avro.End", {"deltaNanos": 400_000_000, "thread": 0, "kind": "MONITOR_ENTER"}),
        ],
        "mark": "END",
    }


def publish(bootstrap: str, registry: SchemaRegistryClient, source: str, batch: dict) -> None:
    # Holdup has registered the schema, so it need not be repeated here.
    serialize = AvroSerializer(registry, conf={"auto.register.schemas": False, "use.latest.version": True})
    value = serialize(batch, SerializationContext(MONITOR_TOPIC, MessageField.VALUE))
    # Java's partitioner: the source id must lead to the partition in which Holdup looks for it.
    producer = Producer({"bootstrap.servers": bootstrap, "partitioner": "murmur2_random"})
    producer.produce(MONITOR_TOPIC, key=source, value=value)
    if producer.flush(30) > 0:
        sys.exit("Kafka did not take the batch")


def first_alert(bootstrap: str, registry: SchemaRegistryClient, source: str) -> dict:
    deserialize = AvroDeserializer(registry)
    consumer = Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": source,
            "auto.offset.reset": "earliest",
            "isolation.level": "read_committed",
        }
    )
    consumer.subscribe([ALERTS_TOPIC])
    try:
        while (message := consumer.poll(60)) is not None:
            if message.error():
                sys.exit(str(message.error()))
            if message.key() == source.encode():
                return deserialize(message.value(), SerializationContext(ALERTS_TOPIC, MessageField.VALUE))
        sys.exit("No alert came; is `holdup up` running?")
    finally:
        consumer.close()


def main(bootstrap: str = "127.0.0.1:9092", registry_url: str = "http://127.0.0.1:8081") -> None:
    registry = SchemaRegistryClient({"url": registry_url})
    source = f"python-{uuid.uuid4().hex[:8]}"
    publish(bootstrap, registry, source, slow_wait())
    alert = first_alert(bootstrap, registry, source)
    print(f"{alert['severity']} {alert['rule']}: {alert['summary']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
