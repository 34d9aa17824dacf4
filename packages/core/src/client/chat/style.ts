/** The rows' stylesheet, which extends `STYLE`. DSH 0.1 leaves a gap for a node that renders nothing, so it is hidden. */
export const CHAT_STYLE = `
[data-chat-flow-kind^='dsh-bridle-']:not(:has(.bridle-chat)) { display: none; }
.bridle.bridle-chat {
  display: flex; gap: 12px; padding: 8px 12px; border: var(--border); border-radius: 12px;
  color: var(--text-secondary); font-size: 13px; line-height: 22px;
}
.bridle-chat + .bridle-chat { margin-top: -8px; }
.bridle-chat-title { flex: none; color: var(--text-tertiary); }
.bridle-chat ul { flex: 1; display: grid; grid-template-columns: minmax(0, 1fr); gap: 4px; min-width: 0; list-style: none; }
.bridle-chat li { position: relative; display: grid; grid-template-columns: minmax(0, 1fr) auto; padding-left: 14px; }
.bridle-chat li::before {
  content: ''; position: absolute; top: 8px; left: 0; width: 6px; height: 6px; border-radius: 50%;
  corner-shape: round; background: var(--tone, var(--text-caption));
}
.bridle-chat li > p > code {
  padding: 1px 5px; border-radius: 6px; background: var(--dsw-alias-interactive-bg-hover); color: var(--text); font-size: 12px;
}
.bridle.bridle-chat .bridle-backup { display: contents; }
.bridle-chat .bridle-backup-buttons { align-self: start; margin-left: 12px; line-height: 18px; }
.bridle-chat :is(output, .bridle-diff, blockquote) { grid-column: 1 / -1; }
.bridle-chat blockquote {
  max-height: 264px; margin: 4px 0 2px; padding-left: 10px; overflow-y: auto; border-left: 2px solid var(--dsw-alias-border-l2);
  color: var(--text); white-space: pre-wrap;
}
@media (max-width: 640px) { .bridle.bridle-chat { flex-direction: column; gap: 0; } }
`
