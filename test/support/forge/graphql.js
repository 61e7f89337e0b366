// Validates and executes GraphQL against GitHub's published schema, over plain objects, with GitHub's limits.
import { schema as published } from '@octokit/graphql-schema';
import * as g from 'graphql';

const MAX_PAGE = 100;
const MAX_NODES = 500_000;
const schema = g.buildClientSchema(published.json.data ?? published.json);

export function fail(type, message) {
  throw Object.assign(new Error(message), { type });
}
export const unmodelled = (what) => fail('NOT_MODELLED', `The forge does not model ${what}`);
const isConnection = (type) => g.getNamedType(type).name.endsWith('Connection');

// Checks each connection's bounds, and returns how many nodes the selection could yield.
function countNodes({ selectionSet }, type, fragments, variables) {
  const count = (node) => {
    if (node.kind !== 'Field') {
      const fragment = node.name ? fragments.find(({ name }) => name?.value === node.name.value) : node;
      return countNodes(
        fragment,
        fragment.typeCondition ? g.typeFromAST(schema, fragment.typeCondition) : type,
        fragments,
        variables,
      );
    }
    const field = type.getFields?.()[node.name.value];
    if (!field || !node.selectionSet) return 0;
    const inner = countNodes(node, g.getNamedType(field.type), fragments, variables);
    if (!isConnection(field.type)) return inner;
    const { first, last } = g.getArgumentValues(field, node, variables);
    const size = first ?? last;
    const where = `the \`${field.name}\` connection`;
    if (first != null && last != null)
      fail('INVALID_PAGINATION', `Passing both \`first\` and \`last\` to paginate ${where} is not supported.`);
    if (size < 0) fail('INVALID_PAGINATION', `A page of ${where} cannot be less than zero.`);
    if (size > MAX_PAGE)
      fail(
        'EXCESSIVE_PAGINATION',
        `Requesting ${size} records on ${where} exceeds the \`${first ? 'first' : 'last'}\` limit of ${MAX_PAGE} records.`,
      );
    if (size == null && node.selectionSet.selections.some(({ name }) => ['nodes', 'edges'].includes(name?.value)))
      fail(
        'MISSING_PAGINATION_BOUNDARIES',
        `You must provide a \`first\` or \`last\` value to properly paginate ${where}.`,
      );
    return (size ?? 0) * (1 + inner);
  };
  return selectionSet.selections.reduce((sum, node) => sum + count(node), 0);
}

const filters = {
  states: (item, states) => states.includes(item.state),
  headRefName: (item, name) => item.headRefName === name,
  baseRefName: (item, name) => item.baseRefName === name,
  labels: (item, names) => item.labels.some(({ name }) => names.includes(name)),
  author: (item, login) => item.author.login === login,
  createdBy: (item, login) => item.author.login === login,
  assignee: (item, login) => item.assignees.some((user) => user.login === login),
  filterBy: (item, wanted) => matches(item, wanted),
};
const matches = (item, wanted) =>
  Object.entries(wanted).every(
    ([key, value]) => !value || (filters[key] ?? unmodelled(`the filter ${key}`))(item, value),
  );

// An array as a connection. A cursor names an item, so it stays valid while the list grows.
function connection(all, { first, last, after, before, orderBy, ...wanted }) {
  const items = all.filter((item) => matches(item, wanted));
  if (orderBy && items.length > 1) {
    const key =
      { CREATED_AT: 'createdAt', UPDATED_AT: 'updatedAt', NAME: 'name' }[orderBy.field] ??
      unmodelled(`the order ${orderBy.field}`);
    items.sort((a, b) => a[key].localeCompare(b[key]));
    if (orderBy.direction === 'DESC') items.reverse();
  }
  const edges = items.map((node, index) => ({ node, cursor: btoa(`cursor:${node.id ?? index}`) }));
  const position = (cursor) =>
    edges.findIndex((edge) => edge.cursor === cursor) + 1 ||
    fail('INVALID_CURSOR_ARGUMENTS', `\`${cursor}\` does not appear to be a valid cursor.`);
  let start = after ? position(after) : 0;
  let end = before ? position(before) - 1 : edges.length;
  if (first != null) end = Math.min(end, start + first);
  if (last != null) start = Math.max(start, end - last);
  const page = edges.slice(start, end);
  const pageInfo = {
    hasPreviousPage: start > 0,
    hasNextPage: end < edges.length,
    startCursor: page[0]?.cursor,
    endCursor: page.at(-1)?.cursor,
  };
  return { ...all.counts, edges: page, nodes: page.map(({ node }) => node), totalCount: edges.length, pageInfo };
}

function neutral({ returnType, parentType, fieldName, path }) {
  const type = g.getNullableType(returnType);
  if (path.prev) {
    if (isConnection(type) || g.isListType(type)) return [];
    if (type === returnType) return null;
    if (g.isObjectType(type)) return {};
    if (type.name === 'Boolean') return false;
    if (type.name === 'Int') return 0;
  }
  return unmodelled(`${parentType}.${fieldName}`);
}

// A field is a value, or a function of its arguments. A function may use up (delete) those that are not for paging.
function fieldResolver(source, args, _, info) {
  const field = source[info.fieldName];
  let value = typeof field === 'function' ? field(args) : field;
  if (value === undefined) value = neutral(info);
  return Array.isArray(value) && isConnection(info.returnType) ? connection(value, args) : value;
}

export function runGraphql(rootValue, { query, variables, operationName }) {
  const shape = (error) => ({
    type: (error.originalError ?? error).type,
    path: error.path,
    locations: error.locations,
    message: error.message,
  });
  try {
    const document = g.parse(query);
    // GitHub lets `state` be one enum on an issue and another on a pull request, and gh relies on that.
    const invalid = g
      .validate(schema, document)
      .filter(({ message }) => !message.includes('they return conflicting types'));
    if (invalid.length) return { errors: invalid.map(shape) };
    const operation = g.getOperationAST(document, operationName) ?? fail(undefined, 'An operation name is required');
    const values = g.getVariableValues(schema, operation.variableDefinitions, variables ?? {});
    if (values.errors) return { errors: values.errors.map(shape) };
    const nodes = countNodes(operation, schema.getRootType(operation.operation), document.definitions, values.coerced);
    if (nodes > MAX_NODES)
      fail(
        'MAX_NODE_LIMIT_EXCEEDED',
        `This query requests up to ${nodes} possible nodes which exceeds the maximum limit of ${MAX_NODES}.`,
      );
    const { data, errors } = g.executeSync({
      schema,
      document,
      rootValue,
      variableValues: variables,
      operationName,
      fieldResolver,
    });
    return { data, errors: errors?.map(shape) };
  } catch (error) {
    return { errors: [shape(error)] };
  }
}
