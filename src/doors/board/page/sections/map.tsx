// Whose domain and whose claim each part of the repository is.
import { counted } from '../../../../base/text.js';
import type { MapPart } from '../../../../person/board/map-rules.js';
import type { Claim } from '../../../../records/claims.js';
import { useBoard, useChosen } from '../context.js';
import { Nothing, Section } from '../parts/section.js';
import { TimeLeft, useColour, Who } from '../parts/text.js';

const OWNERS_NAMED = 3;

function nameOf({ kind, name, count }: MapPart): string {
  if (count) return counted(count, kind === 'files' ? 'file' : 'folder');
  return kind === 'folder' ? `${name}/` : name;
}

function standingText({ owners, access }: MapPart): string {
  if (access) return access === 'open' ? 'open to all' : 'protected';
  const others = owners.length > OWNERS_NAMED ? ` +${owners.length - OWNERS_NAMED}` : '';
  return owners.slice(0, OWNERS_NAMED).join(', ') + others || 'no domain';
}

function weight({ files, parts }: MapPart): number {
  return parts ? parts.reduce((sum, part) => sum + weight(part), 0) : 1 + Math.log2(1 + files);
}

function leaves({ parts }: MapPart): number {
  return parts?.reduce((sum, part) => sum + leaves(part), 0) || 1;
}

function ClaimTag({ claim }: { claim: Claim }) {
  return (
    <span class="claim" style={useColour(claim.agentId)}>
      <span>
        <span class="unseen">claimed by </span>
        {claim.agentId}
      </span>
      <TimeLeft until={claim.expiresAt} />
    </span>
  );
}

/** `holder` has the claim on a folder above. */
function Tile({ part, holder }: { part: MapPart; holder?: string }) {
  const { kind, files, owners, access, claim, parts } = part;
  const { chosen } = useBoard();
  const isShown = useChosen();
  const size = kind.startsWith('folder') ? counted(files, 'file') : files === 0 && 'new';
  const owner = owners.find((id) => id === chosen) ?? owners[0];
  const claimant = claim?.agentId ?? holder;
  const style = {
    ...useColour(owner),
    '--claim-hue': useColour(claimant)['--hue'],
    '--weight': weight(part).toFixed(2),
    '--leaves': leaves(part),
  };
  return (
    <li
      class={parts ? 'frame' : 'tile'}
      style={style}
      data-standing={access ?? (owner ? 'owned' : 'free')}
      data-claimed={Boolean(claim)}
      data-faded={!parts && !isShown(claimant, ...owners)}
    >
      <div class="label">
        <span class="name">{nameOf(part)}</span>
        <span class="note">{[(!parts || owner) && standingText(part), size].filter(Boolean).join(' · ')}</span>
        {claim && <ClaimTag claim={claim} />}
      </div>
      {parts && <Tiles folder={part} holder={claimant} />}
    </li>
  );
}

function Tiles({ folder: { parts = [], omitted }, holder }: { folder: MapPart; holder?: string }) {
  return (
    <ul class="tiles">
      {parts.map((part, at) => (
        <Tile key={part.count ? at : part.path} part={part} holder={holder} />
      ))}
      {omitted && <li class="omitted quiet">and {omitted} more</li>}
    </ul>
  );
}

export function RepositoryMap() {
  const { view, chosen } = useBoard();
  const { map } = view;
  const agent = view.agents.find(({ id }) => id === chosen);
  return (
    <Section id="map" title="Map" note={`${counted(map.files, 'file')}. A tint is a domain, a solid tag is a claim.`}>
      {agent && (
        <p class="domains">
          <Who id={agent.id} />{' '}
          {agent.domains.length > 0
            ? ['may edit ', <code key="domains">{agent.domains.join(', ')}</code>]
            : 'has no domain'}
        </p>
      )}
      {map.parts?.length ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and not every browser lets the keyboard reach what does
        <section class="scrolls" tabIndex={0} aria-label="Parts of the repository">
          <Tiles folder={map} />
        </section>
      ) : (
        <Nothing what="Nothing to draw">Tracked files, domains and claims appear here.</Nothing>
      )}
    </Section>
  );
}
