package dev.holdup.sinks.alerts;

/**
 * One request to a service. {@code attempt} throws {@link DeliveryException} if it fails, and is
 * run again until the service accepts or refuses it.
 *
 * @param records how many records of the topic it delivers
 */
public record Message(int records, Runnable attempt) {}
