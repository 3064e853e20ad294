// A page has this object only while loopscope runs it.
interface Window {
  loopscope?: { step(seconds: number): number };
}
