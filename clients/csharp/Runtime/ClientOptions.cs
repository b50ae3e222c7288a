#nullable enable
using System;
using System.Diagnostics;
using System.Threading;

namespace Runebus
{
    public enum ConnectionStatus { Closed, Connecting, Open }

    public sealed class ClientOptions
    {
        /// <summary>One that <see cref="OnLogin"/> saved.</summary>
        public Login? Login { get; set; }

        /// <summary>A bare token, which can't be refreshed.</summary>
        public string? Token { get; set; }

        /// <summary>How long to wait for an outcome or an answer.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>Gets each new login, and null when it has ended.</summary>
        public Action<Login?>? OnLogin { get; set; }

        public Action<ConnectionStatus>? OnStatus { get; set; }

        /// <summary>Where callbacks run. With none, they run on the thread pool, one at a time.</summary>
        public SynchronizationContext? Context { get; set; } = SynchronizationContext.Current;

        /// <summary>Callbacks run only in <see cref="RunebusClient.Pump"/>, and the client uses no thread or timer.</summary>
        public bool Pumped { get; set; }

        /// <summary>By default, a <see cref="DotNetTransport"/>.</summary>
        public ITransport? Transport { get; set; }

        /// <summary>Seconds since any fixed moment. Every wait is measured with it.</summary>
        public Func<double> Clock { get; set; } = () => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;
    }
}
