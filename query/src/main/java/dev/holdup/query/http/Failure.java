package dev.holdup.query.http;

/** The body of every answer but 200. */
public record Failure(String error) {}
