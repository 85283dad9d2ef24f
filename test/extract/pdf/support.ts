import { pdf } from '../../support/pdf.ts';
import { extract } from '../pages.ts';

export const documentOf = async (pages, options?) => (await extract('pdf', pdf(pages, options))).document;
export const markdownOf = async (pages, options?) => (await documentOf(pages, options)).markdown;
