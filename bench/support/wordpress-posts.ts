// The posts of the benchmark's blog, in the markup that WordPress's editors write.

export interface Post {
  title: string;
  content: string;
  date: string;
  author: string;
  category: string;
  tags: string[];
  comments: { author: string; text: string }[];
}

const SUBJECTS = (
  'sluice gate,pit wheel,runner stone,sack hoist,flour dresser,mill pond,tail race,grain bin,drying kiln,crown wheel,' +
  'eel trap,meal spout,great spur,stone crane,bread oven,cart shed,flood bank,seed cleaner,oat roller,roof vent,' +
  'foot bridge,water gauge,belt drive,weighing beam,trash screen'
).split(',');
const AUTHORS = ['Maren Holt', 'Tobias Okafor', 'Ines Varga'];
const CATEGORIES = ['Repairs', 'Milling', 'The river', 'Open days'];
const TAGS = ['oak', 'iron', 'winter', 'volunteers', 'measurements', 'history', 'costs'];

/** `@` stands for the post's subject, and `#` for a number. */
const SENTENCES = [
  'We had put off work on the @ for # weeks, because the river never fell far enough.',
  'The oldest drawing that we own shows the @ a little further north than it stands today.',
  'Two neighbours came early with ropes, and by noon the @ lay open on trestles in the yard.',
  'Most of the damage to the @ was hidden under paint, where the damp had crept along the grain.',
  'A joiner in the next valley quoted # pounds for the @, so we decided to try it ourselves.',
  'Nobody remembers who last touched the @, though the ledger mentions a blacksmith and a barrel of tar.',
  'It takes about # minutes to check the @ properly, and it is best done before the wheel starts.',
  'When the frost came, the @ began to knock in a way that could be heard from the lane.',
  'We measured the @ in # places and wrote each figure on the wall in chalk.',
  'Green oak moves as it dries, so every wedge near the @ has to be driven home again in spring.',
  'Visitors often ask why the @ matters, and the short answer is that no flour leaves without it.',
  'The first trial of the @ went badly, but the second ran for # hours without a complaint.',
  'Tallow still serves the @ better than any grease that we have bought in a tin.',
];

const block = (name: string, html: string): string => `<!-- wp:${name} -->${html}<!-- /wp:${name} -->`;
const paragraph = (text: string): string => block('paragraph', `<p>${text}</p>`);
const heading = (text: string): string => block('heading', `<h2>${text}</h2>`);
const caption = (text: string): string => `<figcaption class="wp-element-caption">${text}</figcaption>`;
const IMAGE = '<img src="/wp-includes/images/w-logo-blue.png" alt=""/>';
const image = (text: string): string =>
  block('image', `<figure class="wp-block-image size-large">${IMAGE}${caption(text)}</figure>`);
const list = (tag: string, items: string[]): string =>
  block('list', `<${tag}>${items.map((item) => block('list-item', `<li>${item}</li>`)).join('')}</${tag}>`);
const row = (tag: string, cells: string[]): string =>
  `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join('')}</tr>`;

const MIDDLES = [
  image('The @ on the morning after the flood, seen from the lane.'),
  block(
    'gallery',
    `<figure class="wp-block-gallery has-nested-images columns-default is-cropped">${image('Before')}` +
      `${image('Half way, with # bolts out')}${image('The finished @')}${caption('Three days of work')}</figure>`,
  ),
  block(
    'quote',
    `<blockquote class="wp-block-quote">${paragraph('Listen to the @, and it will tell you what it wants.')}` +
      '<cite>Edith Marsh, miller until 1961</cite></blockquote>',
  ),
  block(
    'table',
    `<figure class="wp-block-table"><table><thead>${row('th', ['Part', 'Hours', 'Cost'])}</thead><tbody>` +
      `${row('td', ['Timber', '#', '#.50'])}${row('td', ['Ironwork', '#', '#.25'])}</tbody></table>` +
      `${caption('What the @ cost us')}</figure>`,
  ),
  heading('What you need') + list('ul', ['A mallet', '# oak wedges', 'Someone to hold the @']),
  `[caption align="alignnone" width="300"]${IMAGE} The @ as it looked # years ago[/caption]`,
  block(
    'pullquote',
    '<figure class="wp-block-pullquote"><blockquote><p>A dry @ is an idle one.</p><cite>A saying</cite></blockquote></figure>',
  ),
];
const ENDS = [
  block('code', '<pre class="wp-block-code"><code>gauge read --at "@"\n  level: # cm\n  trend: falling</code></pre>'),
  paragraph('More next week.') + paragraph('Thanks for reading!'),
  heading('Next steps') + list('ol', ['Tar the @', 'Wait # days', 'Let the water in']),
  image('Done at last: the @ at dusk.'),
  paragraph('From the log:') +
    block('preformatted', '<pre class="wp-block-preformatted">Mon  # sacks\nTue  # sacks</pre>'),
  paragraph('We open again on 3 May 2025.') + paragraph('See <a href="/sample-page/">how to find us</a>.'),
];
const COMMENTS = [
  { author: 'Petra', text: 'Lovely to see this.' },
  {
    author: 'Old Hand',
    text:
      'My grandfather looked after a mill like yours, and he always said that the trouble starts where wood meets iron. ' +
      'He packed every joint with red lead, which I would not advise today, and he never ran the stones empty.',
  },
  { author: 'Sam Reed', text: 'Where did you find the timber? We have been looking for a supplier since last autumn.' },
];

function postOf(subject: string, at: number): Post {
  let [sentence, number] = [at * 5, at * 7];
  const next = (): string => SENTENCES[sentence++ % SENTENCES.length];
  const prose = (sentences: number): string => paragraph(Array.from({ length: sentences }, next).join(' '));
  const middle = (step: number): string => MIDDLES[(at + step) % MIDDLES.length];
  // Every third post is a short note.
  const more = at % 3 === 0 ? [] : [heading('How the @ turned out'), prose(4), middle(3), prose(2)];
  return {
    title: `${['Mending', 'A year with', 'Questions about', 'Looking after'][at % 4]} the ${subject}`,
    content: [prose(3), middle(0), prose(2), ...more, ENDS[at % ENDS.length]]
      .join('\n\n')
      .replaceAll('@', subject)
      .replaceAll('#', () => String(2 + (number++ % 40))),
    date: new Date(Date.UTC(2024, 0, 5 + 9 * at, 10)).toISOString().slice(0, 19).replace('T', ' '),
    author: AUTHORS[Math.floor(at / 2) % AUTHORS.length],
    category: CATEGORIES[at % CATEGORIES.length],
    tags: [TAGS[at % TAGS.length], TAGS[(at * 3 + 1) % TAGS.length], subject],
    comments: COMMENTS.slice(0, at % 4),
  };
}

export const POSTS: Post[] = SUBJECTS.map(postOf);
