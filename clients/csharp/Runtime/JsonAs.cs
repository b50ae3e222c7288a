#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Runebus
{
    /// <summary>How a generated property turns JSON into a C# value, and back.</summary>
    public sealed class JsonAs<T>
    {
        internal readonly Func<JToken, T> Read;
        internal readonly Func<T, JToken> Write;

        internal JsonAs(Func<JToken, T> read, Func<T, JToken> write) => (Read, Write) = (read, write);

        public T PartOf(Update update, string part) =>
            Read(update.Json[part] ?? throw new InvalidOperationException($"this update has no {part}: ask for it with `include`"));
    }

    public static class JsonAs
    {
        public static readonly JsonAs<string> String = new(json => (string)json!, value => new JValue(value));
        public static readonly JsonAs<long> Long = new(json => (long)json, value => new JValue(value));
        public static readonly JsonAs<double> Double = new(json => (double)json, value => new JValue(value));
        public static readonly JsonAs<bool> Bool = new(json => (bool)json, value => new JValue(value));
        public static readonly JsonAs<JToken?> Any = OrNull(new JsonAs<JToken>(json => json, value => value));
        public static readonly JsonAs<JObject> AnyObject = new(json => (JObject)json, value => value);
        public static readonly JsonAs<JsonMessage> Message = Object(json => new JsonMessage((JObject)json));

        public static JsonAs<T> Object<T>(Func<JToken, T> read) where T : JsonMessage => new(read, value => value.Json);

        /// <summary>`read` gets the type's name. If it gives null, the result is a plain message.</summary>
        public static JsonAs<JsonMessage> Tagged(Func<string?, JToken, JsonMessage?> read) =>
            Object(json => read(JsonText.StringAt(json, "type"), json) ?? Message.Read(json));

        public static JsonAs<T?> OrNull<T>(JsonAs<T> shape) where T : class => new(
            json => json.Type == JTokenType.Null ? null : shape.Read(json),
            value => value is null ? JValue.CreateNull() : shape.Write(value));

        public static JsonAs<T?> Nullable<T>(JsonAs<T> shape) where T : struct => new(
            json => json.Type == JTokenType.Null ? (T?)null : shape.Read(json),
            value => value is null ? JValue.CreateNull() : shape.Write(value.Value));

        public static JsonAs<IReadOnlyList<T>> List<T>(JsonAs<T> item) => new(
            json => new Items<T>((JArray)json, item.Read),
            values => new JArray(values.Select(item.Write)));

        public static JsonAs<IReadOnlyDictionary<string, T>> Dictionary<T>(JsonAs<T> item) => new(
            json => new Entries<T>((JObject)json, item.Read),
            values => new JObject(values.Select(entry => new JProperty(entry.Key, item.Write(entry.Value)))));

        public static JsonAs<(A, B)> Tuple<A, B>(JsonAs<A> a, JsonAs<B> b) => new(
            json => (a.Read(json[0]!), b.Read(json[1]!)),
            value => new JArray { a.Write(value.Item1), b.Write(value.Item2) });

        public static JsonAs<(A, B, C)> Tuple<A, B, C>(JsonAs<A> a, JsonAs<B> b, JsonAs<C> c) => new(
            json => (a.Read(json[0]!), b.Read(json[1]!), c.Read(json[2]!)),
            value => new JArray { a.Write(value.Item1), b.Write(value.Item2), c.Write(value.Item3) });

        // These two read an item when it is asked for, so that `view.Units[i]` in a loop copies nothing.
        private sealed class Items<T> : IReadOnlyList<T>
        {
            private readonly JArray json;
            private readonly Func<JToken, T> read;

            public Items(JArray json, Func<JToken, T> read) => (this.json, this.read) = (json, read);

            public int Count => json.Count;
            public T this[int index] => read(json[index]);

            public IEnumerator<T> GetEnumerator() => json.Select(read).GetEnumerator();
            IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
        }

        private sealed class Entries<T> : IReadOnlyDictionary<string, T>
        {
            private readonly JObject json;
            private readonly Func<JToken, T> read;

            public Entries(JObject json, Func<JToken, T> read) => (this.json, this.read) = (json, read);

            public int Count => json.Count;
            public IEnumerable<string> Keys => json.Properties().Select(entry => entry.Name);
            public IEnumerable<T> Values => json.Properties().Select(entry => read(entry.Value));
            public T this[string key] => read(json[key] ?? throw new KeyNotFoundException($"there is no key {key}"));

            public bool ContainsKey(string key) => json.ContainsKey(key);

            public bool TryGetValue(string key, out T value)
            {
                var found = json[key];
                value = found is null ? default! : read(found);
                return found != null;
            }

            public IEnumerator<KeyValuePair<string, T>> GetEnumerator() =>
                json.Properties().Select(entry => new KeyValuePair<string, T>(entry.Name, read(entry.Value))).GetEnumerator();

            IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
        }
    }
}
