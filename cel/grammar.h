#pragma once

#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/rules.hpp>

// CEL's syntax. Once a rule that has an action has matched, the parser never goes back before it: what
// follows is wrapped in `must`. So the actions of parser.cpp can build the tree on a stack.
namespace stowage::cel::grammar {

using namespace tao::pegtl;  // The rules read as a grammar only without the prefix.

// clang-format off
struct Gap : star<sor<one<' ', '\t', '\r', '\n', '\f'>, seq<two<'/'>, star<not_one<'\n'>>>>> {};
template <class Rule> struct Token : seq<Rule, Gap> {};

struct Digits : plus<digit> {};
struct Exponent : seq<one<'e', 'E'>, opt<one<'+', '-'>>, Digits> {};
struct RealNumber : seq<opt<one<'-'>>, sor<seq<star<digit>, one<'.'>, Digits, opt<Exponent>>, seq<Digits, Exponent>>> {};
struct WholeNumber : seq<opt<one<'-'>>, sor<seq<string<'0', 'x'>, plus<xdigit>>, Digits>, opt<one<'u', 'U'>>> {};

struct OnTheLine : not_one<'\r', '\n'> {};
struct Escape : seq<one<'\\'>, any> {};
template <char Q> struct RawText : sor<seq<three<Q>, until<three<Q>, any>>, seq<one<Q>, until<one<Q>, OnTheLine>>> {};
template <char Q> struct EscapedText : sor<seq<three<Q>, until<three<Q>, sor<Escape, any>>>,
                                           seq<one<Q>, until<one<Q>, sor<Escape, OnTheLine>>>> {};
struct AnyText : sor<seq<one<'r', 'R'>, sor<RawText<'"'>, RawText<'\''>>>, EscapedText<'"'>, EscapedText<'\''>> {};
struct String : seq<AnyText> {};
struct Bytes : seq<one<'b', 'B'>, AnyText> {};

struct Conditional;
// These nest. Opening one remembers how many operands there are, so that closing it knows its own.
template <char C> struct Open : one<C> {};
template <char C> struct Close : one<C> {};
struct Comma : Token<one<','>> {};
struct OptionalItem : one<'?'> {};
struct Item : sor<OptionalItem, Conditional> {};
struct Entry : seq<Item, must<Token<one<':'>>, Conditional>> {};
template <class Rule> struct Items : seq<opt<Rule, star<Comma, Rule>>, opt<Comma>> {};

struct Arguments : if_must<Token<Open<'('>>, opt<Conditional, star<Comma, must<Conditional>>>, Token<Close<')'>>> {};
struct Name : identifier {};
struct Call : seq<Arguments> {};
struct Variable : success {};
struct Group : if_must<Token<Open<'('>>, Conditional, Token<Close<')'>>> {};
struct ListLiteral : if_must<Token<Open<'['>>, Items<Item>, Token<Close<']'>>> {};
struct MapLiteral : if_must<Token<Open<'{'>>, Items<Entry>, Token<Close<'}'>>> {};
struct Primary : sor<Token<sor<RealNumber, WholeNumber, String, Bytes>>, Group, ListLiteral, MapLiteral,
                     seq<opt<Token<one<'.'>>>, Token<Name>, sor<Call, Variable>>> {};

struct Method : seq<Arguments> {};
struct Select : success {};
struct OptionalSelect : if_must<Token<one<'?'>>, Token<Name>> {};
struct Index : seq<Conditional> {};
struct OptionalIndex : if_must<Token<one<'?'>>, Conditional> {};
struct Subscript : if_must<Token<Open<'['>>, sor<OptionalIndex, Index>, Token<Close<']'>>> {};
struct Field : if_must<Token<one<'.'>>, sor<OptionalSelect, seq<Token<Name>, sor<Method, Select>>>> {};
struct MessageLiteral : one<'{'> {};
struct Member : seq<Primary, star<sor<Field, Subscript, MessageLiteral>>> {};

template <class Rule> struct Operator : Rule {};
// Two signs cancel out before any type is checked, as in cel-go.
template <char C> struct Negation : if_must<Token<Operator<one<C>>>, Member> {};
template <char C> struct Signed : seq<plus<Token<one<C>>, Token<one<C>>>, must<sor<Member, Negation<C>>>> {};
struct Unary : sor<Member, Signed<'!'>, Signed<'-'>, Negation<'!'>, Negation<'-'>> {};

template <class Sign, class Operand> struct RightHand : if_must<Token<Operator<Sign>>, Operand> {};
template <class Sign, class Operand> struct Chain : seq<Operand, star<RightHand<Sign, Operand>>> {};
struct Product : Chain<one<'*', '/', '%'>, Unary> {};
struct Sum : Chain<one<'+', '-'>, Product> {};
struct Comparison : sor<seq<one<'=', '!', '<', '>'>, one<'='>>, one<'<', '>'>, keyword<'i', 'n'>> {};
struct Relation : Chain<Comparison, Sum> {};
struct Conjunction : Chain<two<'&'>, Relation> {};
struct Disjunction : Chain<two<'|'>, Conjunction> {};
struct Branches : if_must<Token<Open<'?'>>, Disjunction, Token<one<':'>>, Conditional> {};
struct Conditional : seq<Disjunction, opt<Branches>> {};

struct Whole : must<Gap, Conditional, eof> {};
// clang-format on

}  // namespace stowage::cel::grammar
