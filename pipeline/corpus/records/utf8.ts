/** A document's two texts are each hashed and written, one document after the other. */
const slots = [0, 1].map(() => ({ text: '', bytes: Buffer.alloc(0), room: Buffer.alloc(0) }));
const ROOM_BYTES = 2 ** 18;

/** A text as UTF-8, encoded only once if it is asked for again soon. The bytes hold until two other texts have been. */
export function utf8Of(text: string): Buffer {
  if (text === slots[0].text) return slots[0].bytes;
  slots.reverse();
  const [slot] = slots;
  if (text === slot.text) return slot.bytes;
  const fits = text.length * 3 <= ROOM_BYTES;
  if (fits && slot.room.length === 0) slot.room = Buffer.allocUnsafeSlow(ROOM_BYTES);
  slot.text = text;
  slot.bytes = fits ? slot.room.subarray(0, slot.room.write(text)) : Buffer.from(text);
  return slot.bytes;
}
