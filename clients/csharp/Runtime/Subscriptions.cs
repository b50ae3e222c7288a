#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Newtonsoft.Json.Linq;

namespace Runebus
{
    /// <summary>The open subscriptions. On a new socket, each resumes after the last version that it had.</summary>
    internal sealed class Subscriptions
    {
        private readonly Connection connection;
        private readonly EventLoop loop;
        private readonly Dictionary<long, Subscriber> open = new();
        private long lastNumber;

        public Subscriptions(Connection connection, EventLoop loop)
        {
            (this.connection, this.loop) = (connection, loop);
            connection.Opened += () => open.Values.ToList().ForEach(Resume);
            connection.Received += Receive;
        }

        public IDisposable Add(
            string stream, Action<Update> onUpdate, Action<RunebusException> onError,
            long? after, string[] include, Action<MatchIntro>? onIntro, CancellationToken cancel)
        {
            var request = new Subscribe(++lastNumber, stream) { After = after, Include = include, Intro = onIntro != null };
            request.Deltas = request.PartDeltas = include.Length > 0;
            var subscriber = new Subscriber(this, request, onUpdate, onError, onIntro, cancel);
            if (cancel.IsCancellationRequested) return subscriber;
            Resume(subscriber);
            open[request.Subscription] = subscriber;
            subscriber.Registration = cancel.Register(() => loop.Post(subscriber.Dispose));
            return subscriber;
        }

        /// <param name="cause">Without one, subscribers aren't told.</param>
        public void EndAll(RunebusException? cause)
        {
            foreach (var subscriber in open.Values.ToList())
            {
                Remove(subscriber);
                if (cause is null) subscriber.IsUnwanted = true;
                else Tell(subscriber, subscriber.OnError, cause);
            }
        }

        private bool Remove(Subscriber subscriber)
        {
            subscriber.Registration.Dispose();
            return open.Remove(subscriber.Request.Subscription);
        }

        private void Resume(Subscriber subscriber) => connection.Post(subscriber.Request.ToString());

        private void Receive(JObject message)
        {
            var type = JsonText.StringAt(message, "type");
            if (type is not ("subscribed" or "update" or "problem")) return;
            if (!open.TryGetValue((long?)message["subscription"] ?? 0, out var subscriber)) return;
            if (type == "update")
            {
                subscriber.Latest = Deltas.Whole(subscriber.Latest, message);
                // A copy, since the next patch applies to ours.
                var update = Update.FromJson(subscriber.Latest.DeepClone());
                (subscriber.Request.After, subscriber.Request.Intro) = (update.Version, false);
                Tell(subscriber, subscriber.OnUpdate, update);
            }
            else if (type == "problem") Refuse(subscriber, new RunebusException(Problem.FromJson(message)));
            else if (Subscribed.FromJson(message).Intro is MatchIntro intro) Tell(subscriber, subscriber.OnIntro, intro);
        }

        private void Refuse(Subscriber subscriber, RunebusException error)
        {
            if (error.RetryAfter is double seconds)
            {
                connection.Later(seconds, () =>
                {
                    if (open.ContainsValue(subscriber)) Resume(subscriber);
                });
                return;
            }
            Remove(subscriber);
            Tell(subscriber, subscriber.OnError, error);
        }

        private void Tell<T>(Subscriber subscriber, Action<T>? callback, T news) => loop.CallBack(() =>
        {
            if (!subscriber.IsUnwanted && !subscriber.Cancel.IsCancellationRequested) callback?.Invoke(news);
        });

        private sealed class Subscriber : IDisposable
        {
            public readonly Subscribe Request;
            public readonly Action<Update> OnUpdate;
            public readonly Action<RunebusException> OnError;
            public readonly Action<MatchIntro>? OnIntro;
            public readonly CancellationToken Cancel;
            public CancellationTokenRegistration Registration;
            public JObject? Latest;
            // The caller has ended it, so even a callback that is already queued is dropped.
            public volatile bool IsUnwanted;
            private readonly Subscriptions all;

            public Subscriber(
                Subscriptions all, Subscribe request, Action<Update> onUpdate, Action<RunebusException> onError,
                Action<MatchIntro>? onIntro, CancellationToken cancel)
            {
                (this.all, Request, OnUpdate, OnError, OnIntro, Cancel) = (all, request, onUpdate, onError, onIntro, cancel);
            }

            public void Dispose()
            {
                IsUnwanted = true;
                lock (all.loop.Gate)
                {
                    if (all.Remove(this)) all.connection.Post(new Unsubscribe(Request.Subscription).ToString());
                }
            }
        }
    }
}
