import type { AnyNode, ParentNode } from 'domhandler';

/** Visits `root` and its descendants in document order. `enter` returns false to skip a node's children and its `leave`. */
export function walk(
  root: AnyNode,
  enter: (node: AnyNode) => unknown,
  leave?: (node: AnyNode) => void,
): void {
  let node = root;
  for (;;) {
    if (enter(node) !== false) {
      const { children } = node as Partial<ParentNode>;
      if (children !== undefined && children.length > 0) {
        node = children[0] as AnyNode;
        continue;
      }
      leave?.(node);
    }
    while (node !== root && !node.next) {
      node = node.parent as AnyNode;
      leave?.(node);
    }
    if (node === root) return;
    node = node.next as AnyNode;
  }
}
