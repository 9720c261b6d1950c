package dev.remora.internal.transport;

/**
 * Names a grant to other nodes, on every transport.
 *
 * @param slot its place in the owner's table, which is reused
 * @param key random and never zero; tells this grant from others that had the slot
 * @param base the address of its first byte, in a space where no address is used twice
 * @param rkey the NIC's remote key, or zero on a node without one
 */
public record GrantRef(int slot, long key, long base, int rkey) {}
