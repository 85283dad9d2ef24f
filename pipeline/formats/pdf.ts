import type { Format } from './format.ts';

export const pdf: Format = {
  name: 'pdf',
  mediaTypes: ['application/pdf', 'application/x-pdf'],
  extensions: ['.pdf'],
  signature: /^\s*%PDF-/,
  read: (_, { convert }) => convert('pdf'),
};
