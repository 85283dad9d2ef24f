// The functions of this folder run inside the page. They get there as source, so each can use only its own arguments.

import { FEW_CHARACTERS, LONGEST_PLACEHOLDER, MORE_LABEL, PLACEHOLDER } from '../../../corpus/parsing/rendered.ts';
import { ACTING_WORDS } from '../../actions.ts';
import { type Activity, watchActivity } from './activity.ts';
import { findControls } from './controls.ts';
import { openDisclosures } from './disclosures.ts';
import { keepDom } from './dom.ts';
import { extendPage } from './extend.ts';
import { type Reader, readPage } from './reader.ts';

/** The name under which a page has its `Agent`. */
export const AGENT = '__corpusmill';

export type Agent = Pick<Activity, 'look'> & Reader;

/** WebRTC looks up `.local` names by multicast, which no flag of the browser prevents. */
function removePeerConnections(): void {
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection']) Reflect.deleteProperty(globalThis, name);
}

/** Runs in each document, before its own scripts. */
export const INIT_SCRIPT = `(() => {
  (${removePeerConnections})();
  if (window !== top) return;
  const dom = (${keepDom})(${PLACEHOLDER}, ${LONGEST_PLACEHOLDER});
  const activity = (${watchActivity})(dom, ${FEW_CHARACTERS});
  const controls = (${findControls})(dom, ${MORE_LABEL}, [${ACTING_WORDS}]);
  const reader = (${readPage})(dom, activity, controls, (${extendPage})(dom, controls), (${openDisclosures})(dom, controls));
  Object.defineProperty(window, '${AGENT}', { value: { look: activity.look, ...reader } });
})()`;
