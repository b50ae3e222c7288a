#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;

namespace Runebus
{
    /// <summary>
    /// Runs what the network and the clock bring, one thing at a time, on the caller's thread.
    /// The client's state is only touched under <see cref="Gate"/>, and the caller's code never runs under it.
    /// Nothing here or above awaits, since WebGL has no thread pool to continue on.
    /// </summary>
    internal sealed class EventLoop
    {
        public readonly object Gate = new();
        public readonly Func<double> Clock;
        public readonly bool IsOnThreadPool;

        private readonly ConcurrentQueue<Action> work = new();
        private readonly Queue<Action> callbacks = new();
        private readonly List<Alarm> alarms = new();
        private readonly Random random = new(Guid.NewGuid().GetHashCode());
        // Both are null if the caller pumps.
        private readonly SynchronizationContext? context;
        private readonly Timer? timer;
        private int wakeIsPosted;
        private bool isPumping;

        public EventLoop(ClientOptions options)
        {
            Clock = options.Clock;
            if (options.Pumped) return;
            IsOnThreadPool = options.Context is null;
            context = options.Context ?? new SynchronizationContext();
            timer = new Timer(_ => Wake());
        }

        /// <summary>Queue the client's own work, from any thread.</summary>
        public void Post(Action action)
        {
            work.Enqueue(action);
            Wake();
        }

        /// <summary>Queue the caller's code.</summary>
        public void CallBack(Action callback)
        {
            callbacks.Enqueue(callback);
            if (!isPumping) Wake();
        }

        public IDisposable Later(double seconds, Action action)
        {
            var alarm = new Alarm(alarms, Clock() + seconds, action);
            alarms.Insert(alarms.FindLastIndex(each => each.Due <= alarm.Due) + 1, alarm);
            SetTimer();
            return alarm;
        }

        /// <summary>Seconds to wait after this many failures in a row. It is random, so that clients don't return all at once.</summary>
        public double Backoff(int failures) => Math.Min(0.05 * Math.Pow(2, failures), 3) * (0.5 + random.NextDouble());

        public void Pump()
        {
            lock (Gate)
            {
                if (isPumping) return;
                isPumping = true;
            }
            try
            {
                // What comes meanwhile waits for the next time, so that a flood can't hold up a frame for ever.
                for (var left = work.Count; left > 0 && work.TryDequeue(out var action); left--) Run(action);
                // Alarms come last: after a pause, an answer that came in time beats its timeout.
                var now = Clock();
                while (Run(() => Ring(now))) { }
            }
            finally
            {
                lock (Gate)
                {
                    isPumping = false;
                    SetTimer();
                    if (callbacks.Count > 0 || !work.IsEmpty) Wake();
                }
            }
        }

        private void Run(Action action) => Run(() =>
        {
            action();
            return true;
        });

        private bool Run(Func<bool> step)
        {
            bool result;
            lock (Gate) result = step();
            while (NextCallback() is Action callback) callback();
            return result;
        }

        private Action? NextCallback()
        {
            lock (Gate) return callbacks.Count > 0 ? callbacks.Dequeue() : null;
        }

        private bool Ring(double now)
        {
            if (alarms.Count == 0 || alarms[0].Due > now) return false;
            var alarm = alarms[0];
            alarms.RemoveAt(0);
            alarm.Action();
            return true;
        }

        private void SetTimer()
        {
            // An hour at most, since a long wait would overflow the timer.
            var wait = alarms.Count == 0 ? Timeout.Infinite : (int)(Math.Clamp(alarms[0].Due - Clock(), 0, 3600) * 1000) + 1;
            timer?.Change(wait, Timeout.Infinite);
        }

        private void Wake()
        {
            if (context is null || Interlocked.Exchange(ref wakeIsPosted, 1) == 1) return;
            context.Post(_ =>
            {
                Interlocked.Exchange(ref wakeIsPosted, 0);
                Pump();
            }, null);
        }

        private sealed class Alarm : IDisposable
        {
            public readonly double Due;
            public readonly Action Action;
            private readonly List<Alarm> alarms;

            public Alarm(List<Alarm> alarms, double due, Action action) => (this.alarms, Due, Action) = (alarms, due, action);

            public void Dispose() => alarms.Remove(this);
        }
    }
}
