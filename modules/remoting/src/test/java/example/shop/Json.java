package example.shop;

/** Marks the shop's messages for Jackson. */
public interface Json {}
