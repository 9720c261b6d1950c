package example.shop;

/** A message for Jackson. */
public record Order(int id, String note) implements Json {}
